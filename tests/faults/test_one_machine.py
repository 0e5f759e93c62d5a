"""The command on its private Ray."""

import os
import random
import subprocess
import time
from pathlib import Path

import pytest

from tests.servers import KEYS, finish, start, until


def resume(work, folder, command):
    before = work.parts(folder)
    status, log = finish(start(command))
    assert status == 0, log
    assert before.items() <= work.parts(folder).items()
    work.check(folder)


def test_a_deadly_event_is_singled_out_with_keys_from_a_profile(work, bucket, s3, tmp_path):
    (tmp_path / ".aws").mkdir()
    keys = f"aws_access_key_id=writer\naws_secret_access_key={KEYS['writer']}"
    (tmp_path / ".aws/credentials").write_text(f"[night]\n{keys}")
    (tmp_path / ".aws/config").write_text(f"[profile night]\nendpoint_url={s3.environment['AWS_ENDPOINT_URL']}")
    environment = {name: value for name, value in os.environ.items() if "EC2" in name or name not in s3.environment}
    environment |= {"HOME": str(tmp_path), "AWS_PROFILE": "night"}
    environment |= {"POISON": "010", "PYTHONPATH": str(Path(__file__).parent / "poison")}
    status, log = finish(start(work.command(bucket), environment))
    assert (status, "event 010: the summary failed: it kills its worker" in log) == (1, True), log
    work.check(bucket, failed=["010"])


@pytest.fixture(scope="module")
def seconds(work, tmp_path_factory):
    """From an undisturbed run's first file to its last."""
    folder = tmp_path_factory.mktemp("undisturbed")
    job = start(work.command(folder))
    until((folder / "out").exists)
    began = time.monotonic()
    until((folder / "out/run.json").exists)
    spent = time.monotonic() - began
    assert finish(job)[0] == 0
    work.check(folder)
    return spent


@pytest.mark.thorough
@pytest.mark.parametrize("seed", range(10))
def test_the_driver_is_killed_at_a_random_moment(work, tmp_path, seconds, seed):
    job = start(command := work.command(tmp_path))
    until((tmp_path / "out").exists)
    time.sleep(seconds * (seed + random.Random(seed).random()) / 10)
    job.kill()
    finish(job)
    print(f"seed {seed}: killed with {len(work.parts(tmp_path))} parts done")
    resume(work, tmp_path, command)


@pytest.mark.thorough
def test_a_full_disk_ends_the_run_and_loses_nothing(work, tmp_path):
    (output := tmp_path / "out").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", output], capture_output=True).returncode:
        pytest.skip("only root can make a small disk")
    try:
        job = start(command := work.command(tmp_path))
        until(lambda: work.parts(tmp_path))
        subprocess.run(["dd", "if=/dev/zero", f"of={output}/filler", "bs=4k"], capture_output=True)
        status, log = finish(job)
        assert (status, "No space left on device" in log, "Traceback" in log) == (1, True, False), log
        assert work.rows(tmp_path, "summaries")
        (output / "filler").unlink()
        resume(work, tmp_path, command)
    finally:
        subprocess.run(["umount", "--lazy", output])


@pytest.mark.thorough
@pytest.mark.parametrize("rival", [[], ["--set=digest.title=Another"]], ids=["twins", "rivals"])
def test_two_runs_at_once(work, bucket, rival):
    command = work.command(bucket)
    results = sorted(map(finish, [start(command), start([*command, *rival])]))
    assert [status for status, _ in results] == [0, len(rival)], results
    assert ("--overwrite" in results[1][1]) == bool(rival)
    work.check(bucket)
