"""A learned rule set as plain data."""
