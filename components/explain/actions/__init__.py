"""The lesser controls of the Explain screen, and the steps that all controls share."""
