"""Bytes to readings."""
