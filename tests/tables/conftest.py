import pytest

from softclust.tables.options import ReadOptions
from softclust.tables.reading import read_table


@pytest.fixture
def read(tmp_path):
    """Read text or bytes as a file whose name says nothing about its format."""

    def read(content, **options):
        path = tmp_path / "data"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, ReadOptions(**options))

    return read
