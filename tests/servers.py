"""A real S3 server and a real Ray cluster, on loopback."""

import json
import os
import shutil
import socket
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest
from pyarrow import fs

from endorsum.distributed.local import private_environment

ROOT, BIN = Path(__file__).parent.parent, Path(sys.executable).parent
KEYS = {"writer": "writer-secret-0123456789", "reader": "reader-secret-0123456789"}
RIGHTS = {"writer": ["Admin", "Read", "Write", "List"], "reader": ["Read", "List"]}


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return result


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def kill_tree(process):
    with suppress(psutil.NoSuchProcess):
        for each in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                each.kill()
    process.wait()


class S3Server(ExitStack):
    """SeaweedFS with the bucket `news`. Its gateway is a process of its own, so that it can be taken down."""

    def __init__(self, folder):
        super().__init__()
        self.weed = shutil.which("weed", path=f"{BIN}{os.pathsep}{os.environ['PATH']}")
        if not self.weed:
            pytest.skip("SeaweedFS is not installed")
        self.folder, self.ports = folder, free_ports(8)
        self.environment = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.ports[6]}",
            "AWS_ACCESS_KEY_ID": "writer",
            "AWS_SECRET_ACCESS_KEY": KEYS["writer"],
            "AWS_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def start(self):
        identities = [
            {"name": name, "credentials": [{"accessKey": name, "secretKey": key}], "actions": RIGHTS[name]}
            for name, key in KEYS.items()
        ]
        (self.folder / "s3.json").write_text(json.dumps({"identities": identities}))
        names = [f"{part}.port{kind}" for part in ("master", "volume", "filer") for kind in ("", ".grpc")]
        options = ["-ip=127.0.0.1", "-master.telemetry=false", "-master.volumeSizeLimitMB=256", "-volume.max=50"]
        ports = (f"-{name}={port}" for name, port in zip(names, self.ports, strict=False))
        self.run("server", "-dir=.", "-filer", "-master.peers=none", *options, *ports)
        self.start_gateway()
        fs.FileSystem.from_uri("s3://news?region=us-east-1&allow_bucket_creation=true")[0].create_dir("news")

    def run(self, *arguments):
        with (self.folder / "log").open("a") as log:
            command = [self.weed, *arguments, "-ip.bind=127.0.0.1"]
            process = psutil.Popen(command, cwd=self.folder, stdout=log, stderr=log)
        self.callback(kill_tree, process)
        return process

    def start_gateway(self):
        filer, grpc, port, own_grpc = self.ports[4:]
        until(lambda: is_listening(grpc))
        options = f"-filer=127.0.0.1:{filer}.{grpc} -port={port} -port.grpc={own_grpc} -port.iceberg=0 -config=s3.json"
        self.gateway = self.run("s3", *options.split())
        until(lambda: is_listening(port))


class Cluster:
    """A head that only runs drivers, with token authentication. Each node has its own home, files and model cache."""

    def __init__(self, environment=()):
        self.folder = Path(tempfile.mkdtemp(dir="/tmp"))  # short, for Ray's sockets
        self.port, self.dashboard, self.metrics_port, self.client_port = free_ports(4)
        self.environment = os.environ | private_environment(self.home("client")) | dict(environment)
        self.environment["PYTHONUNBUFFERED"] = "1"
        self.nodes = {}

    def start_head(self):
        options = (
            f"--head --block --num-cpus=0 --num-gpus=0 --object-store-memory={2**27} --temp-dir={self.folder}/ray "
            f"--port={self.port} --dashboard-port={self.dashboard} --metrics-export-port={self.metrics_port} "
            f"--ray-client-server-port={self.client_port} --dashboard-agent-listen-port={free_ports(1)[0]} "
            "--min-worker-port=0 --max-worker-port=0 --disable-usage-stats"
        )
        self.start("head", [BIN / "ray", "start", *options.split()])

    def home(self, name):
        (home := self.folder / name).mkdir(exist_ok=True)
        (home / "ray_bootstrap_config.yaml").write_text("{}")
        return str(home)

    def join(self, name, cpus=1, gpus=0):
        self.start(name, [sys.executable, ROOT / "tests/node.py", f"127.0.0.1:{self.port}", str(cpus), str(gpus)])

    def start(self, name, command):
        home, log = self.home(name), self.folder / name / "log"
        environment = self.environment | {"HOME": home, "HF_HOME": home}
        with log.open("w") as file:
            self.nodes[name] = node = psutil.Popen(command, env=environment, cwd=home, stdout=file, stderr=file)
        until(lambda: "Ray runtime started" in log.read_text() or node.poll() is not None)
        assert node.poll() is None, log.read_text()

    def processes(self, name, title):
        found = []
        for process in self.nodes[name].children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                found += [process] * (title in " ".join(process.cmdline()))
        return found

    def submit(self, script, *arguments, environment=()):
        options = ["--address", f"http://127.0.0.1:{self.dashboard}", "--working-dir", ROOT]
        command = [BIN / "ray", "job", "submit", *options, "--", sys.executable, f"jobs/{script}.py", *arguments]
        return start(command, self.environment | dict(environment))

    def kill(self, name):
        kill_tree(self.nodes.pop(name))

    def close(self):
        for name in list(self.nodes):
            self.kill(name)
        shutil.rmtree(self.folder, ignore_errors=True)


def start(command, environment=None):
    """Its output goes to a file, which `finish` reads, so that no pipe fills up."""
    log = tempfile.TemporaryFile("w+")  # noqa: SIM115
    process = psutil.Popen(list(map(str, command)), env=environment, stdout=log, stderr=log)
    process.log = log
    return process


def finish(process, seconds=400):
    """The exit status and the output."""
    with suppress(psutil.TimeoutExpired):
        process.wait(seconds)
    if (status := process.poll()) is None:
        kill_tree(process)
    with process.log as log:
        log.seek(0)
        return status, log.read()
