"""Fitting, choosing and weighing the ensembles."""
