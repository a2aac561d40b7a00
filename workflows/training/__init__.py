"""Train a model, review it, and backtest it."""
