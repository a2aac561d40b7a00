"""Readings to the daily values of a site's variables."""
