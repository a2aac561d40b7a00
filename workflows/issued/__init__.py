"""The permanent record: issued forecasts, their history, corrections and looking back."""
