"""Second opinions on a site or on a table of samples."""
