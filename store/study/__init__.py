"""Studies and their tables of samples."""
