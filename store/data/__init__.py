"""Imports, daily values, their sources, and notes on them."""
