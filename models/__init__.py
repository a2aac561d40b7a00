"""Pure computation: no Dash, SQL or files."""
