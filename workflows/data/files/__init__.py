"""Files: their preview, their import, and the watched folder."""
