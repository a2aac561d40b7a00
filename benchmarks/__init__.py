"""`make bench`: Bloomwheel against its peers, side by side in one run."""
