import json

import pytest

from endorsum.errors import InputError
from endorsum.sources import pieces
from endorsum.sources.files import InputFile, find_files
from endorsum.sources.pieces import survey_file
from tests import crawl


def write(path, text="Text."):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return InputFile(path, path.name)


def names(pattern, is_output=lambda *_: False):
    files, skipped = find_files(str(pattern), is_output)
    return [file.name for file in files], [each.source for each in skipped]


def test_a_file_a_folder_or_a_glob(tmp_path):
    for name in ("a[1].jsonl", "b/c.WARC.gz", "notes.md", ".hidden", "ours.jsonl"):
        write(tmp_path / name)
    found = names(tmp_path, lambda _, name: name == "ours.jsonl")
    assert found == (["a[1].jsonl", "b/c.WARC.gz"], [str(tmp_path / "notes.md")])
    assert names(tmp_path / "a[1].jsonl") == (["a[1].jsonl"], [])
    assert names(tmp_path / "*.md") == (["notes.md"], [])
    assert names(tmp_path / "*" / "*.gz") == (["b/c.WARC.gz"], [])
    with pytest.raises(InputError, match="no such file"):
        names(tmp_path / "*.csv")


def test_the_digest_follows_the_content_and_not_the_folder(tmp_path):
    here, there, other = (
        survey_file(write(tmp_path / folder / "a.txt", text)).digest for folder, text in zip("abc", "112", strict=True)
    )
    assert here == there != other


def test_a_file_that_changes_after_the_survey_is_noticed(tmp_path):
    [piece] = survey_file(write(tmp_path / "a")).pieces
    piece.check_unchanged()
    write(tmp_path / "a", "Longer text.")
    with pytest.raises(InputError, match="changed while it was being read"):
        piece.check_unchanged()


@pytest.mark.parametrize("size", [1500, 2500, 4099])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", "\r\n".join([*map(json.dumps, crawl.ARTICLES), "{broken"]).encode()),
        ("a.warc.gz", crawl.warc(*map(crawl.response, crawl.ARTICLES))),
    ],
    ids=["jsonl", "warc"],
)
def test_a_file_in_pieces_reads_like_a_whole_one(read, tmp_path, monkeypatch, size, name, content):
    whole = read(content, name)
    monkeypatch.setattr(pieces, "PIECE_BYTES", size)
    assert len(survey_file(InputFile(tmp_path / name, name)).pieces) > 1
    assert read(content, name) == whole
