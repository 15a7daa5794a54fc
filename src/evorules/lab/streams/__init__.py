"""Test-then-train on a file or a live pipe: each row is predicted, scored, and then learned."""

from evorules.lab.streams.recipe import stream_model

__all__ = ["stream_model"]
