"""Which model predicts best, and which measurements matter."""
