"""Sheets of cells to readings: headers, layouts, rows, columns and taxa."""
