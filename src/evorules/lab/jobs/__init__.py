"""Running many small jobs on Dask, each once, with their outcomes kept on disk."""
