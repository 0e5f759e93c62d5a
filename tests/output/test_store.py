import os
from pathlib import Path

import pytest

from endorsum.errors import OutputError, StorageError
from endorsum.output.store import Store, is_output
from endorsum.records import Rejection
from tests import tiny


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path, "a" * 16)
    store.claim(overwrite=False)
    store.write_stories(0, tiny.STORIES)
    store.write_results(0, [], [], [Rejection("file", "line 1", "why")])
    store.write(tmp_path / "digest" / "events" / f"{'c' * 16}.html", b"A page.")
    store.finish({})
    return store


def files(root):
    return {path.relative_to(root): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_events_come_back_as_they_went_in(store):
    assert list(store.read_stories(0)) == tiny.STORIES


def test_a_part_is_never_changed(store):
    before = files(store.root)
    store.claim(overwrite=False)
    store.write_stories(0, tiny.STORIES[:1])
    assert files(store.root) == before
    assert all(is_output(store.root, str(path)) for path in before)


def test_a_failed_write_leaves_nothing(store, monkeypatch):
    def full_disk(_):
        raise OSError("No space left on device")

    before = files(store.root)
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(StorageError, match="No space left"):
        store.write_stories(1, tiny.STORIES)
    assert files(store.root) == before


def test_another_fingerprint_is_refused_and_changes_nothing(store):
    before = files(store.root)
    with pytest.raises(OutputError, match="--overwrite"):
        Store(store.root, "b" * 16).claim(overwrite=False)
    assert files(store.root) == before


def test_overwrite_removes_only_our_files(store):
    theirs = {Path("notes.txt"), Path(".hidden"), Path("summaries/part-00000.parquet"), Path("digest/mine.html")}
    for path in theirs:
        (store.root / path).write_text("mine")
    Store(store.root, "b" * 16).claim(overwrite=True)
    assert set(files(store.root)) == theirs | {Path("fingerprint.json")}


@pytest.mark.parametrize("name", ["run.json", "fingerprint.json"])
def test_someone_elses_file_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_text('{"fingerprint": "theirs"}')
    with pytest.raises(OutputError, match="did not write"):
        Store(tmp_path, "a" * 16).claim(overwrite=True)
    assert list(files(tmp_path).values()) == [b'{"fingerprint": "theirs"}']
