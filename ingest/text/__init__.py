"""The text in a cell: dates, numbers and units."""
