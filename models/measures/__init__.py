"""What variables measure: their names, units and quantities."""
