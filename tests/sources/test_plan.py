import json
import random

import pytest

from endorsum.errors import InputError
from endorsum.sources.files import find_files
from endorsum.sources.plan import make_plan, survey_file


def write(path, *events):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps({"id": name, "articles": ["Text."] * size}) + "\n" for name, size in events))
    return path


@pytest.mark.parametrize("seed", range(5))
def test_each_event_falls_into_one_part(tmp_path, seed):
    rng = random.Random(seed)
    files = [
        [(str(rng.randrange(300)), rng.randint(1, 30)) for _ in range(rng.choice([0, 1, 3, 60]))] for _ in range(12)
    ]
    paths = [write(tmp_path / f"{number}.jsonl", *events) for number, events in enumerate(files)]
    plan, rejections = make_plan([survey_file(path) for path in paths]), []
    read = [[event.id for event in shard.read(rejections)] for shard in plan.shards]
    ids = [name for events in files for name, _ in events]
    assert [name for shard in read for name in shard] == list(dict.fromkeys(ids))
    assert list(map(len, read)) == [sum(shard.parts.values()) for shard in plan.shards]
    assert list(plan.parts) == list(range(len(plan.parts)))
    assert len(rejections) == plan.rejections == len(ids) - len(set(ids))
    assert all("already used at" in rejection.reason for rejection in rejections)


def test_the_digest_follows_the_content_and_not_the_place(tmp_path):
    here, there, other = (
        make_plan([survey_file(write(tmp_path / name, ("e", size)))]).digest
        for name, size in (("a", 1), ("b", 1), ("c", 2))
    )
    assert here == there != other


def test_a_file_that_changes_after_the_survey_is_noticed(tmp_path):
    [shard] = make_plan([survey_file(write(tmp_path / "a", ("e", 1)))]).shards
    shard.check_unchanged()
    write(tmp_path / "a", ("e", 2))
    with pytest.raises(InputError, match="changed while it was being read"):
        shard.check_unchanged()


def test_a_file_a_folder_or_a_glob(tmp_path):
    odd, nested, notes, _, ours = (
        write(tmp_path / name) for name in ("a[1].jsonl", "b/c.JSONL.gz", "notes.txt", ".hidden", "ours.jsonl")
    )
    paths, [skipped] = find_files(str(tmp_path), lambda path: path == ours)
    assert (paths, skipped.source) == ([odd, nested], str(notes))
    assert find_files(str(odd), lambda _: False) == ([odd], [])
    assert find_files(str(tmp_path / "*.txt"), lambda _: False) == ([notes], [])
    with pytest.raises(InputError, match="no such file"):
        find_files(str(tmp_path / "*.csv"), lambda _: False)
