"""The files in cluster/, against their schemas. KubeRay's is in no package: RAYJOB_CRD names a copy of it."""

import json
import os
import shlex
import subprocess
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from pathlib import Path

import jsonschema
import kubernetes_validate
import pytest
import ray
import yaml

from endorsum.cli import build_parser
from tests import tiny

FOLDER = tiny.ROOT / "cluster"
NIGHTLY = list(yaml.safe_load_all((FOLDER / "nightly.yaml").read_text()))


@pytest.fixture
def rayjob(tmp_path):
    """As the CronJob's own script writes it."""
    [date] = NIGHTLY[0]["spec"]["jobTemplate"]["spec"]["template"]["spec"]["initContainers"]
    command = [part.replace("/template", str(FOLDER)).replace("/night", str(tmp_path)) for part in date["command"]]
    subprocess.run(command, check=True)
    return yaml.safe_load((tmp_path / "rayjob.yaml").read_text())


def test_the_nightly_job_continues_the_nights_before_and_is_closed_to_strangers(rayjob):
    arguments = build_parser().parse_args(["summarize", *shlex.split(rayjob["spec"]["entrypoint"])[2:]])
    assert arguments.output == f"{arguments.previous}/{datetime.now(UTC) - timedelta(days=1):%Y-%m-%d}"
    cluster = rayjob["spec"]["rayClusterSpec"]
    assert (cluster["authOptions"], cluster["headGroupSpec"]["serviceType"]) == ({"mode": "token"}, "ClusterIP")
    assert cluster["rayVersion"].split(".")[:2] == ray.__version__.split(".")[:2]
    for group in [cluster["headGroupSpec"], *cluster["workerGroupSpecs"]]:
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "pod"}} | group["template"]
        kubernetes_validate.validate(pod, "1.34", strict=True)
        assert pod["spec"]["securityContext"]["runAsNonRoot"]


@pytest.mark.parametrize("resource", NIGHTLY, ids=lambda resource: resource["kind"])
def test_the_schedule_fits_kubernetes(resource):
    assert kubernetes_validate.validate(resource, "1.34", strict=True) == "1.34"


def test_the_autoscaler_file_fits_ray():
    config = yaml.safe_load((FOLDER / "autoscaler.yaml").read_text())
    jsonschema.validate(config, json.loads(files("ray").joinpath("autoscaler/ray-schema.json").read_text()))
    assert config["auth_mode"] == "token"


def closed(schema):
    """Kubernetes drops an unknown field without a word."""
    if not isinstance(schema, dict):
        return schema
    is_object = schema.get("type") == "object" and "properties" in schema
    return {key: closed(value) for key, value in schema.items()} | (
        {"additionalProperties": False} if is_object else {}
    )


@pytest.mark.skipif("RAYJOB_CRD" not in os.environ, reason="needs KubeRay's ray.io_rayjobs.yaml")
def test_the_job_fits_kuberay(rayjob):
    versions = yaml.safe_load(Path(os.environ["RAYJOB_CRD"]).read_text())["spec"]["versions"]
    [schema] = [each["schema"]["openAPIV3Schema"] for each in versions if each["name"] == "v1"]
    jsonschema.validate(rayjob, closed(schema))
