"""One short compiled loop for each algorithm."""
