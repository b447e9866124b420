"""Whether more inputs than the usual number pay, judged on inner folds of the training heats."""
