"""Alert levels."""
