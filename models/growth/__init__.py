"""A first-principles model of cyanobacteria growth."""
