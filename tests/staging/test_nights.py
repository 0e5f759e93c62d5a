import random

import pyarrow.parquet as pq
import pytest

from endorsum.distributed import job
from endorsum.errors import InputError
from tests import crawl
from tests.crawl import BRIDGE, FERRY, FOSSIL

QUIET = [FOSSIL[0]]


def by_topic(outcome, folder="summaries"):
    rows = pq.read_table(outcome.store.root / folder).to_pylist()
    ids = (row.get("article_ids") or [each["id"] for each in row["articles"]] for row in rows)
    return {own[0].partition("-")[0]: row for own, row in zip(ids, rows, strict=True)}


def statuses(outcome):
    return {topic: row["status"] for topic, row in by_topic(outcome).items()}


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_a_story_goes_on_under_its_id_and_only_new_articles_cost_a_synopsis(night):
    first = night("1", [*FERRY[:2], *BRIDGE[:2], FOSSIL[0]])
    before = contents(first.store.root)
    second = night("2", [FERRY[2], BRIDGE[1], FOSSIL[1]])
    assert statuses(first) == {"ferry": "new", "bridge": "new"}
    assert statuses(second) == {"ferry": "updated", "bridge": "unchanged", "fossil": "new"}
    old, new = by_topic(first, "events"), by_topic(second)
    assert all(old[topic]["event_id"] == new[topic]["event_id"] for topic in old)
    assert new["ferry"]["article_ids"] == ["ferry-1", "ferry-2", "ferry-3"]
    assert new["bridge"] == by_topic(first)["bridge"] | {"status": "unchanged"}
    assert second.counts["synopses"] == 3
    assert pq.read_table(second.store.root / "endorsements").num_rows == 7
    assert contents(first.store.root) == before
    feed = (second.store.root / "digest" / "feed.xml").read_text()
    assert (feed.count("<entry>"), new["bridge"]["headline"] in feed) == (2, False)


def test_a_night_of_copies_starts_no_model(night, monkeypatch):
    night("1", FERRY)
    monkeypatch.delattr(job, "run_workers")
    copy = {"text": crawl.edited(FERRY[1]["text"], random.Random(0)), "url": "https://mirror.example/", "id": "ferry-1"}
    ferry = by_topic(night("2", [FERRY[0], copy]))["ferry"]
    assert (ferry["status"], ferry["sources"], ferry["article_ids"][3:]) == ("unchanged", 3, ["ferry-1-2"])


def test_a_revised_figure_updates_the_story(night):
    night("1", FERRY)
    revised = FERRY[0] | {"text": FERRY[0]["text"].replace("212", "215")}
    assert statuses(night("2", [revised])) == {"ferry": "updated"}


def test_a_story_expires_after_seven_quiet_nights_unless_it_is_crawled_again(night):
    night("0", FERRY + BRIDGE, command="events")
    for number in range(1, 9):
        carried = by_topic(night(str(number), [BRIDGE[0]], command="events"), "events")
        assert carried.keys() == ({"ferry", "bridge"} if number <= 7 else {"bridge"})
        assert carried["bridge"]["status"] == "unchanged"


def test_the_users_event_goes_on_under_the_users_id(night):
    night("1", [{"id": "mine", "articles": FERRY[:1]}])
    [row] = night("2", [BRIDGE[0] | {"event_id": "mine"}]).store.summaries()
    assert (row["event_id"], row["status"], row["article_ids"]) == ("mine", "updated", ["ferry-1", "bridge-1"])


def test_other_settings_write_the_summary_again_from_the_same_synopses(night):
    quoting = {"composition.method": "opening"}  # tiny models let only one sentence of prose through
    old, second = by_topic(night("1", FERRY, quoting))["ferry"], night("2", QUIET, quoting | {"words": 20})
    new = by_topic(second)["ferry"]
    assert (new["status"], second.counts["synopses"]) == ("unchanged", 0)
    assert len(new["summary"]) < len(old["summary"])


def test_a_domain_that_is_blocked_tonight_leaves_its_story(night):
    night("1", FERRY)
    ferry = by_topic(night("2", QUIET, {"votes.trust": {"morning-wire.example": 0}}))["ferry"]
    assert (ferry["status"], ferry["article_ids"]) == ("updated", ["ferry-1", "ferry-3"])


def test_an_unfinished_night_is_passed_over_and_a_rerun_keeps_its_night_before(night):
    night("b", FERRY)
    (night("c", BRIDGE).store.root / "run.json").unlink()
    assert statuses(night("a", QUIET)) == {"ferry": "unchanged"}
    assert statuses(night("c", BRIDGE)) == {"ferry": "unchanged", "bridge": "new"}
    assert statuses(night("b", FERRY)) == {"ferry": "new"}


def test_a_night_that_has_lost_a_part_is_named(night):
    night("1", FERRY).store.parts("events")[0].unlink()
    with pytest.raises(InputError, match="has lost events/part-"):
        night("2", QUIET)


def test_a_night_that_is_redone_keeps_its_place(night):
    night("1", FERRY, command="events")
    night("2", BRIDGE, command="events")
    assert by_topic(night("1", FERRY[:2], command="events", overwrite=True), "events").keys() == {"ferry"}
    assert by_topic(night("3", FOSSIL, command="events"), "events").keys() == {"ferry", "bridge", "fossil"}


def test_grouping_a_night_first_does_not_cut_it_off_from_the_night_before(night):
    night("1", FERRY)
    night("2", BRIDGE, command="events")
    assert statuses(night("2", BRIDGE, overwrite=True)) == {"ferry": "unchanged", "bridge": "new"}
