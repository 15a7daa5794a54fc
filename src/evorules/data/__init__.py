"""Reading files, encoding columns, and built-in problems."""
