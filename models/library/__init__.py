"""The library: profiles of sites, and ensembles lent from one site to another."""
