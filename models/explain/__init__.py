"""Why the model predicts what it does."""
