"""Past forecasts, scored against what happened."""
