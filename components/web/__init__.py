"""What every request needs: access, guards, templates and downloads."""
