"""Alert levels, how results and forecasts compare with them, and a site's status."""
