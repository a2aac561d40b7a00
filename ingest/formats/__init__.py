"""Bytes to sheets of cells, for each file format."""
