"""What runs unattended: the worker, its jobs and the daily run."""
