"""One module for each command, holding a function of the same name.

Commands import the library inside that function, so that `--help` starts at once.
"""
