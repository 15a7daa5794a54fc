"""Studies on Dask, tuning, statistics, update dynamics and reproductions.

Nothing is imported here, as most of the lab needs the `lab` extra and `folds` must not.
"""
