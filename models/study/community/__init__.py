"""Which taxa move together, and which of them are indicators."""
