"""Training, evaluating and scoring the meta-ensemble."""
