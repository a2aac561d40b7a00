"""Rename, remove and move sites, and look after their lakes."""
