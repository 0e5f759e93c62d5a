import pytest

from endorsum.configs import load_settings
from endorsum.sources.files import InputFile
from endorsum.sources.formats import read_piece
from endorsum.sources.pieces import survey_file
from endorsum.sources.rules import Rules


@pytest.fixture
def read(tmp_path):
    """The events and rejections of a file with this content."""

    def read(content, name="events.jsonl", settings=None):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        rules = Rules.of(load_settings(overrides=settings))
        readings = [each for piece in survey_file(InputFile(path, name)).pieces for each in read_piece(piece, rules)]
        return [each.event for each in readings if each.event], [
            fault for each in readings for fault in each.rejections
        ]

    return read
