"""One module for each panel of the Explain screen."""
