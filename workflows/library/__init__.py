"""The library of models: its catalogue, site profiles, donors and uploaded ensembles."""
