"""Cross-validating one model on one data set: the folds, the fits and their scores."""
