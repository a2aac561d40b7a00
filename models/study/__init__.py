"""Second opinions: methods that are independent of the forecast."""
