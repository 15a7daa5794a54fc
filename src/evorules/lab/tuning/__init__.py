"""Searching for a model's best parameters."""
