"""`ray job submit` on a head and worker nodes that share nothing but a bucket."""

import os
import random
import time
from urllib.request import Request, urlopen

import pytest
import torch

from endorsum.storage import locate, matching
from tests.faults.conftest import EVENTS
from tests.servers import KEYS, finish, kill_tree, until

MODEL_WORKER = "MapWorker"


def nodes_of(run):
    return {worker.split()[1] for worker in run["parts_by_worker"]}


def submit_until_a_part(cluster, work, bucket):
    job = cluster.submit("summarize", *work.put(bucket))
    until(lambda: work.parts(bucket) or job.poll() is not None, 300)
    assert job.poll() is None, finish(job)[1]
    return job


def succeed(job):
    status, log = finish(job)
    assert status == 0, log
    return log


def test_two_nodes_share_the_work_and_one_is_lost(cluster, remote_work, bucket):
    for name in "ab":
        cluster.join(name)
    job = submit_until_a_part(cluster, remote_work, bucket)
    until(lambda: [len(cluster.processes(name, MODEL_WORKER)) for name in "ab"] == [1, 1])
    until(lambda: all(len([*cluster.folder.glob(f"{name}/endorsum/*/model.safetensors")]) == 3 for name in "ab"))
    cluster.kill("a")
    log = succeed(job)
    assert KEYS["writer"] not in log + str(remote_work.check(bucket))


@pytest.mark.thorough
def test_each_gpu_gets_a_worker_cpu_nodes_read_and_the_pool_grows(cluster, remote_work, bucket):
    cluster.join("reader", cpus=2)
    cluster.join("gpus", cpus=2, gpus=2)
    job, reading = cluster.submit("summarize", *remote_work.put(bucket)), set()
    while len(workers := cluster.processes("gpus", MODEL_WORKER)) < 2 and job.poll() is None:
        reading |= {name for name in ("reader", "gpus") if cluster.processes(name, "ray::MapBatches(")}
        time.sleep(0.05)
    assert job.poll() is None, finish(job)[1]
    until(lambda: remote_work.parts(bucket))
    for worker in workers:  # or they would finish before the node has joined
        worker.suspend()
    cluster.join("late", gpus=1)
    until(lambda: cluster.processes("late", MODEL_WORKER))
    token = {"Authorization": f"Bearer {cluster.environment['RAY_AUTH_TOKEN']}"}
    url = Request(f"http://127.0.0.1:{cluster.metrics_port}", headers=token)
    until(lambda: any("endorsum_records" in line and 'kind="rejected"' in line for line in map(str, urlopen(url))))
    for worker in workers:
        worker.resume()
    succeed(job)
    run = remote_work.check(bucket)
    assert reading == {"reader"}
    assert sorted(worker.split()[3] for worker in run["parts_by_worker"]) == ["0", "0", "1"]
    assert len(nodes_of(run)) == 2


@pytest.mark.thorough
def test_a_killed_worker_is_replaced(cluster, remote_work, bucket):
    for name in "ab":
        cluster.join(name)
    job = submit_until_a_part(cluster, remote_work, bucket)
    cluster.processes("a", MODEL_WORKER)[0].kill()
    succeed(job)
    assert len(nodes_of(remote_work.check(bucket))) == 2


@pytest.mark.thorough
def test_s3_is_down_for_30_seconds(cluster, remote_work, bucket, s3):
    cluster.join("a")
    job = submit_until_a_part(cluster, remote_work, bucket)
    kill_tree(s3.gateway)
    time.sleep(30)
    assert job.poll() is None
    s3.start_gateway()
    succeed(job)
    remote_work.check(bucket)


@pytest.mark.thorough
def test_a_run_with_no_room_says_so_and_a_stranger_is_refused(cluster, remote_work, bucket):
    arguments = remote_work.put(bucket, EVENTS[:3])
    assert "cannot be scheduled: no node has 1 CPU" in finish(cluster.submit("summarize", *arguments))[1]
    cluster.join("a")
    assert "there is no GPU" in finish(cluster.submit("summarize", *arguments, "--set=runtime.device=cuda"))[1]
    job = cluster.submit("summarize", *arguments, "--set=runtime.device=cuda", "--set=runtime.wait_minutes=5")
    until(lambda: b"Waiting for the cluster: no node has 1 GPU" in os.pread(job.log.fileno(), 10**6, 0))
    cluster.join("gpu", gpus=1)
    assert "PyTorch finds no GPU" in finish(job)[1] or torch.cuda.is_available()
    arguments = remote_work.put(f"{bucket}/events", EVENTS[:3])
    status, log = finish(cluster.submit("events", *arguments, environment={"RAY_AUTH_TOKEN": "0" * 64}))
    assert status != 0
    assert "uthentication" in log
    assert "Stored 3 events" in succeed(cluster.submit("events", *arguments))


@pytest.mark.thorough
def test_the_driver_is_killed_at_ten_random_moments(cluster, remote_work, bucket):
    """Of one run. A moment is a number of files, since a cluster's pace changes as its nodes warm up."""
    for name in "ab":
        cluster.join(name)
    rng, arguments, output = random.Random(0), remote_work.put(bucket), locate(f"{bucket}/out")
    moments = [(".endorsum-work-*/*", 1), (".endorsum-work-*/*", rng.randint(2, 3)), ("fingerprint.json", 1)]
    moments += [("events/*", count) for count in sorted(rng.sample(range(1, 13), 2))]
    moments += [("summaries/*", count) for count in sorted(rng.sample(range(1, 13), 4))]
    kept = {}
    for pattern, count in [*moments, ("digest/events/*", rng.randint(1, 30))]:
        job = cluster.submit("summarize", *arguments)
        drivers = until(lambda: [each for each in cluster.processes("head", "summarize.py") if "python" in each.name()])
        until(lambda: len(matching(output, pattern)) >= count, 300)  # noqa: B023
        drivers[0].kill()
        assert finish(job)[0] != 0
        assert kept.items() <= (kept := remote_work.parts(bucket)).items()
    succeed(cluster.submit("summarize", *arguments))
    assert kept == remote_work.parts(bucket)
    remote_work.check(bucket)
