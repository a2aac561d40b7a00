"""A table or a site's record as a problem: an outcome, its inputs and its folds."""
