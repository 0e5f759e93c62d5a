"""Many more moments than real processes have time for."""

import itertools
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from unittest.mock import Mock

import pytest
import torch

from endorsum import storage
from endorsum.configs import load_settings
from endorsum.distributed.deaths import Deaths
from endorsum.distributed.stages import ModelWorker
from endorsum.errors import ClusterError, OutputError
from endorsum.output import claims
from endorsum.output.claims import owner_of
from endorsum.output.store import Store
from endorsum.staging import plan
from endorsum.staging.spool import Spool
from endorsum.summary.pipeline import Pipeline
from tests import tiny
from tests.faults.conftest import EVENTS


class Death(BaseException):
    pass


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_run_resumes_after_a_death_at_any_write(work, night, tmp_path, monkeypatch, overwrite):
    monkeypatch.setattr(plan, "SMALLEST_PART", 44)
    publish, rng = storage.publish, random.Random(overwrite)
    for moment in range(rng.randrange(3), 45, 3):
        source, *_ = work.put(folder := tmp_path / str(moment), EVENTS[:3])
        if overwrite:
            night("out", source, {"synopsis.model": None, "abstractor.model": None}, nights=folder)

        def dying(*arguments, writes=itertools.count(), moment=moment):  # noqa: B008
            if next(writes) >= moment:
                raise Death
            publish(*arguments)

        with monkeypatch.context() as patch, suppress(Death):
            patch.setattr(storage, "publish", dying)
            night("out", source, overwrite=overwrite, nights=folder)
        night("out", source, overwrite=overwrite, nights=folder)
        work.check(folder, events=EVENTS[:3])


@pytest.mark.parametrize("seed", range(3))
def test_of_rival_claims_one_wins(bucket, monkeypatch, seed):
    monkeypatch.setattr(claims, "LONGEST_PAUSE", 0.3)
    stores = [Store(storage.locate(bucket), digit * 16) for digit in "0123"[: seed + 2]]
    with ThreadPoolExecutor() as threads:
        errors = [each.exception() for each in [threads.submit(store.claim, False) for store in stores]]
    winners = [store.fingerprint for store, error in zip(stores, errors, strict=True) if not error]
    assert winners == [owner_of(stores[0].root)]
    assert {type(error) for error in errors if error} == {OutputError}


def test_a_run_that_is_replaced_in_mid_write_leaves_nothing(tmp_path, monkeypatch):
    old, new, publish = Store(tmp_path, "a" * 16), Store(tmp_path, "b" * 16), storage.publish
    old.claim(overwrite=False)

    def overtaken(*arguments):
        monkeypatch.undo()
        new.claim(overwrite=True)
        publish(*arguments)

    monkeypatch.setattr(storage, "publish", overtaken)
    with pytest.raises(OutputError, match="taken over"):
        old.write_stories(0, tiny.STORIES)
    assert list(tmp_path.glob("events/*")) == []


def run_until_alive(store, settings):
    """How many workers died."""
    for deaths in range(20):
        with suppress(Death):
            list(ModelWorker(store, load_settings(overrides=settings), threads=1)(0))
            return deaths


@pytest.fixture
def store(tmp_path):
    (store := Store(tmp_path, "a" * 16)).claim(overwrite=False)
    store.write_stories(0, tiny.STORIES)
    return store


@pytest.mark.parametrize(
    ("deadly", "accidents", "deaths"), [({"bridge"}, 0, 4), ({"ferry", "fossil"}, 0, 8), (set(), 3, 3)]
)
def test_only_deadly_events_are_given_up(store, tiny_settings, monkeypatch, deadly, accidents, deaths):
    summarize, calls = Pipeline.summarize, itertools.count()

    def dying(self, events, *rest):
        if next(calls) < accidents or deadly & {event.id for event in events}:
            raise Death
        return summarize(self, events, *rest)

    monkeypatch.setattr(Pipeline, "summarize", dying)
    assert run_until_alive(store, tiny_settings) == deaths
    assert {each.event_id for each in store.rejections()} == deadly
    assert {row["event_id"] for row in store.summaries()} == {"ferry", "bridge", "fossil"} - deadly


def test_an_event_that_fills_its_batch_survives_three_lost_nodes(store):
    event = tiny.STORIES[0].event
    for _ in range(3):
        Deaths(Spool(store), 0, 0).take_on([event])
    assert Deaths(Spool(store), 0, 0).groups([event]) == [[event]]


def test_workers_that_die_while_loading_end_the_run(store, tiny_settings, monkeypatch):
    def dying(*_):
        raise Death

    monkeypatch.setattr(Pipeline, "__init__", dying)
    with pytest.raises(ClusterError, match="died while loading"):
        run_until_alive(store, tiny_settings)


@pytest.mark.parametrize("fault", [Death, OSError])
def test_a_broken_worker_ends_the_run_and_blames_no_event(store, tiny_settings, monkeypatch, fault):
    monkeypatch.setattr(Pipeline, "summarize", Mock(side_effect=fault))
    with pytest.raises(ClusterError):
        run_until_alive(store, tiny_settings)
    assert (store.undone([0]), list(store.rejections())) == ([0], [])


def test_out_of_gpu_memory_halves_the_batch_for_good(work, summarizer, monkeypatch):
    summarize, sizes = Pipeline.summarize, []

    def cramped(self, events, *rest):
        sizes.append(len(events))
        if len(events) > 2:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return summarize(self, events, *rest)

    monkeypatch.setattr(Pipeline, "summarize", cramped)
    for _ in range(2):
        assert [each.text for each in summarizer.summarize(EVENTS[:8])] == list(work.expected.values())[:8]
    assert sizes == [8, 4, *[2] * 8]
