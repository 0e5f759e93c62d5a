import json
import random
import shutil
from collections import Counter

import pyarrow.parquet as pq
import pytest

from endorsum.distributed import job
from endorsum.errors import InputError, OutputError
from endorsum.staging import assembly, plan, reading, spool
from tests import crawl


def events(outcome):
    return pq.read_table(outcome.store.root / "events").to_pylist()


@pytest.mark.parametrize("seed", range(5))
def test_every_article_ends_in_one_event_or_in_a_rejection(night, tmp_path, monkeypatch, seed):
    monkeypatch.setattr(reading, "PIECE_BYTES", 40_000)
    monkeypatch.setattr(spool, "CHUNK_CHARACTERS", 30_000)
    monkeypatch.setattr(plan, "SMALLEST_PART", 20)
    rng, numbers, written = random.Random(seed), iter(range(10**6)), Counter()

    def article():
        written[url := f"https://paper{next(numbers)}.example/"] += 1
        return rng.choice(crawl.ARTICLES) | {"url": url}

    def record():
        kind, name = rng.randrange(3), f"e{rng.randrange(40)}"
        return [article, lambda: article() | {"event_id": name}, lambda: {"id": name, "articles": [article()]}][kind]()

    (tmp_path / "crawl").mkdir()
    for number in range(8):
        lines = [json.dumps(record()) for _ in range(rng.choice([0, 1, 40]))]
        (tmp_path / "crawl" / f"{number}.jsonl").write_text("\n".join(lines))
    outcome = night("1", tmp_path / "crawl", command="events")
    stored, rejections = events(outcome), list(outcome.store.rejections())
    urls = Counter(each["url"] for event in stored for each in event["articles"])
    assert urls <= written
    assert urls.total() + len(rejections) == written.total()
    assert (outcome.counts["articles"], outcome.counts["rejected"]) == (urls.total(), len(rejections))
    assert all("already used at" in each.reason for each in rejections)
    assert len({event["event_id"] for event in stored}) == len(stored)
    assert all(len({each["id"] for each in event["articles"]}) == len(event["articles"]) for event in stored)
    assert [path.name for path in outcome.store.root.glob(".*")] == []


def test_a_found_event_needs_two_sources_and_the_users_own_needs_none(night):
    copy = crawl.BRIDGE[0] | {"url": "https://mirror.example/"}
    outcome = night("1", [*crawl.FERRY, crawl.BRIDGE[0], copy, crawl.FOSSIL[0] | {"event_id": "mine"}])
    assert sorted((len(row["articles"]), row["sources"], row["status"] or "") for row in events(outcome)) == [
        (1, 1, "new"),
        (2, 1, ""),
        (3, 3, "new"),
    ]
    assert outcome.counts.items() >= {"summaries": 2, "too_few_sources": 1, "copies": 1, "synopses": 4}.items()


def test_a_crawl_of_lone_articles_still_leaves_tables_and_a_digest(night):
    root = night("1", [crawl.FERRY[0], crawl.BRIDGE[0]]).store.root
    assert pq.read_table(root / "summaries").num_rows == 0
    assert "No new story" in (root / "digest" / "index.html").read_text()


def test_summarize_goes_on_in_the_folder_that_events_wrote_but_not_the_other_way(night):
    grouped = events(night("1", crawl.ARTICLES, command="events"))
    assert events(night("1", crawl.ARTICLES)) == grouped
    with pytest.raises(OutputError, match="--overwrite"):
        night("1", crawl.ARTICLES, command="events")


def test_a_resumed_run_reads_nothing_again(night, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(assembly, "story_of", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            night("1", crawl.ARTICLES)
    monkeypatch.delattr(reading, "read_piece")
    assert night("1", crawl.ARTICLES).counts["summaries"] == 3


@pytest.mark.parametrize("folder", ["summaries", "events"])
def test_a_rerun_restores_a_lost_part(night, folder):
    store = night("1", crawl.ARTICLES).store
    before = pq.read_table(store.root / folder)
    store.parts(folder)[0].unlink()
    night("1", crawl.ARTICLES)
    assert pq.read_table(store.root / folder) == before


def test_a_spool_that_outlives_its_output_misleads_no_rerun(night, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(job, "summarize", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            night("1", crawl.ARTICLES)
    for path in (tmp_path / "nights" / "1").glob("[!.]*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    assert night("1", crawl.ARTICLES).store.is_finished()


def test_nothing_readable_leaves_no_folder(night, tmp_path):
    with pytest.raises(InputError, match="line 1: not in English"):
        night("1", [{"text": crawl.GERMAN}])
    assert not (tmp_path / "nights" / "1").exists()


def test_articles_past_the_limit_of_an_event_are_rejected(night, monkeypatch):
    monkeypatch.setattr(assembly, "MAX_ARTICLES", 2)
    outcome = night("1", crawl.FERRY, command="events")
    assert ([each.where for each in outcome.store.rejections()], outcome.counts["articles"]) == (["line 1"], 2)
