"""The Data screen: files in, and what the record holds."""

from components.data import add_data, overview, variable
from components.data.blueprint import routes

__all__ = ["add_data", "overview", "routes", "variable"]
