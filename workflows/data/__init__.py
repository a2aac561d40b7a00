"""Data in and out: files, typed samples, feeds, the watched folder, exclusions and export."""
