"""The Data screen: files in, and what the record holds."""
