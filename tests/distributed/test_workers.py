import pytest

from endorsum.config import RuntimeSettings
from endorsum.configs import load_settings
from endorsum.distributed.stages import ModelWorker
from endorsum.distributed.workers import Workers, size_workers
from endorsum.errors import SettingError
from endorsum.output.store import Store
from tests import tiny

GIB = 2**30


def cpu(cores, memory=99):
    return {"CPU": cores, "memory": memory * GIB}


@pytest.mark.parametrize(
    ("nodes", "settings", "parts", "expected"),
    [
        ([cpu(2, 3)], {}, 9, Workers(1, 9, 2, 0)),
        ([cpu(32)], {}, 9, Workers(4, 9, 8, 0)),
        ([cpu(32, 11)], {}, 9, Workers(2, 9, 16, 0)),
        ([cpu(32)], {}, 1, Workers(1, 1, 32, 0)),
        ([{"CPU": 16, "GPU": 4}], {}, 9, Workers(4, 9, 4, 1)),
        ([{"CPU": 2, "GPU": 4}], {}, 9, Workers(4, 9, 0.5, 1)),
        ([{"CPU": 4, "GPU": 4}], {"device": "cpu"}, 9, Workers(1, 9, 4, 0)),
        ([{"CPU": 16, "GPU": 2}], {"workers": 8}, 9, Workers(8, 8, 2, 0.25)),
        ([{"CPU": 2}], {"workers": 5}, 9, Workers(2, 5, 1, 0)),
        ([{}, cpu(4), cpu(4)], {}, 9, Workers(2, 9, 4, 0)),
        ([cpu(2, 8), cpu(32, 32)], {}, 99, Workers(4, 99, 8, 0)),
        ([cpu(4), cpu(2), cpu(2)], {}, 9, Workers(4, 9, 2, 0)),
        ([cpu(64), {"CPU": 8, "GPU": 1}, {"CPU": 8, "GPU": 2}], {}, 9, Workers(3, 9, 4, 1)),
    ],
)
def test_workers_fit_the_nodes(nodes, settings, parts, expected):
    assert size_workers(nodes, RuntimeSettings(**settings), parts) == expected


def test_gpus_that_an_autoscaler_can_start_are_waited_for():
    assert size_workers([cpu(8)], RuntimeSettings("cuda", wait_minutes=5), 9) == Workers(1, 9, 1, 1)


def test_cuda_without_a_gpu_is_refused():
    with pytest.raises(SettingError, match="no GPU"):
        size_workers([cpu(2)], RuntimeSettings(device="cuda"), 1)


def test_an_event_that_fails_does_not_take_its_part_along(tmp_path, tiny_settings, monkeypatch):
    store = Store(tmp_path, "a" * 16)
    store.claim(overwrite=False)
    store.write_stories(0, tiny.STORIES)
    worker = ModelWorker(store, load_settings(overrides=tiny_settings), threads=2)
    monkeypatch.setattr("endorsum.summary.pipeline.count_sources", lambda event: 1 / 0 if event.id == "bridge" else 1)
    assert sum(worker(0)) == 3
    assert [row["event_id"] for row in store.summaries()] == ["ferry", "fossil"]
    [failure] = store.rejections()
    assert (failure.event_id, store.report(0).counts["failed"]) == ("bridge", 1)
    assert "division by zero" in failure.reason
