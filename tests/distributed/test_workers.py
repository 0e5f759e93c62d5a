import pytest

from endorsum.config import RuntimeSettings
from endorsum.configs import load_settings
from endorsum.distributed.stages import ModelWorker
from endorsum.distributed.workers import Workers, size_workers
from endorsum.errors import SettingError
from endorsum.output.store import Store
from tests import tiny

GIB = 2**30


@pytest.mark.parametrize(
    ("resources", "settings", "parts", "expected"),
    [
        ({"CPU": 2, "memory": 3 * GIB}, {}, 9, Workers(1, 2, 0)),
        ({"CPU": 32, "memory": 99 * GIB}, {}, 9, Workers(4, 8, 0)),
        ({"CPU": 32, "memory": 11 * GIB}, {}, 9, Workers(2, 16, 0)),
        ({"CPU": 32, "memory": 99 * GIB}, {}, 1, Workers(1, 32, 0)),
        ({"CPU": 16, "GPU": 4}, {}, 9, Workers(4, 4, 1)),
        ({"CPU": 2, "GPU": 4}, {}, 9, Workers(4, 0.5, 1)),
        ({"CPU": 4, "GPU": 4}, {"device": "cpu"}, 9, Workers(1, 4, 0)),
        ({"CPU": 16, "GPU": 2}, {"workers": 8}, 9, Workers(8, 2, 0.25)),
        ({"CPU": 2}, {"workers": 5}, 9, Workers(2, 1, 0)),
    ],
)
def test_workers_fit_the_machine(resources, settings, parts, expected):
    assert size_workers(resources, RuntimeSettings(**settings), parts) == expected


def test_cuda_without_a_gpu_is_refused():
    with pytest.raises(SettingError, match="no GPU"):
        size_workers({"CPU": 2}, RuntimeSettings(device="cuda"), 1)


def test_an_event_that_fails_does_not_take_its_part_along(tmp_path, tiny_settings, monkeypatch):
    store = Store(tmp_path, "a" * 16)
    store.write_stories(0, tiny.STORIES)
    worker = ModelWorker(store, load_settings(overrides=tiny_settings), threads=2)
    monkeypatch.setattr("endorsum.summary.pipeline.count_sources", lambda event: 1 / 0 if event.id == "bridge" else 1)
    assert sum(worker(0)) == 3
    assert [row["event_id"] for row in store.summaries()] == ["ferry", "fossil"]
    [failure] = store.rejections()
    assert (failure.event_id, store.report(0).counts["failed"]) == ("bridge", 1)
    assert "division by zero" in failure.reason
