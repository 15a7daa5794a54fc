import pytest

from evorules import read_table


@pytest.fixture
def write(tmp_path):
    """Put text or bytes in a file, and return its path."""

    def write_file(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture
def read(write):
    """`read_table` on text or bytes."""
    return lambda content, *target, **options: read_table(write(content), *target, **options)
