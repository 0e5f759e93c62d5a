import gzip
import io
import json
import os
import random
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from huggingface_hub import constants

from endorsum import storage
from endorsum.bart.hub import FILES, find_model
from endorsum.errors import StorageError
from endorsum.evaluation.inputs import read_summaries
from endorsum.sources.files import find_files
from endorsum.sources.formats import read_piece
from endorsum.sources.pieces import Piece
from endorsum.storage import locate, mirror, objects, publish
from tests import crawl, tiny
from tests.servers import KEYS, finish, free_ports, start


def as_parquet(rows):
    pq.write_table(pa.Table.from_pylist(rows), sink := io.BytesIO())
    return sink.getvalue()


def test_two_nights_in_a_bucket_equal_those_on_a_disk(night, bucket, tmp_path):
    files = {
        "1/a b+c.warc.gz": crawl.warc(*map(crawl.response, crawl.FERRY[:2])),
        "1/é.parquet": as_parquet(crawl.BRIDGE),
        "1/notes.md": b"Not news.",
        "2/more.jsonl.gz": gzip.compress(json.dumps(crawl.FERRY[2]).encode() + b"\n{broken"),
    }
    results = []
    for root in (bucket, str(tmp_path)):
        for name, content in files.items():
            publish(locate(root) / name, content)
        outcomes = [night(name, f"{root}/{name}", nights=f"{root}/nights") for name in "12"]
        results.append([(each.counts, list(each.store.summaries())) for each in outcomes])
        assert [each.store.lost_parts() for each in outcomes] == [[], []]
        assert storage.matching(outcomes[1].store.root, ".*") == {}
        assert (outcomes[1].store.root / "digest/index.html").is_file()
        row = results[-1][1][1][0]
        assert read_summaries(f"{root}/nights/2", [row["event_id"]]) == [row["summary"]]
    assert results[0] == results[1]
    assert sorted(row["status"] for row in results[0][1][1]) == ["unchanged", "updated"]


def test_globs_match_as_on_a_disk(bucket, tmp_path):
    rng = random.Random(0)
    folders, names = ["a", "b", ".c"], ["x.jsonl", "y.txt", ".z.jsonl", "w.md"]
    for name in {"/".join([*rng.choices(folders, k=rng.randrange(4)), rng.choice(names)]) for _ in range(60)}:
        for root in (locate(bucket), tmp_path):
            publish(root / name, name.encode())
    for pattern in ["", "a/", "*", "*/x.jsonl", "**/*.txt", "a/**", "[ab]/**/?.jsonl", ".c/*", "**/b/*"]:
        there, here = (find_files(f"{root}/{pattern}", lambda *_: False)[0] for root in (bucket, tmp_path))
        assert [(each.name, each.size) for each in there] == [(each.name, each.size) for each in here] != []


@pytest.mark.parametrize(("name", "content"), [("a.parquet", as_parquet(crawl.BRIDGE)), ("a.jsonl", b"{}")], ids=len)
def test_an_outage_is_never_taken_for_a_damaged_file(bucket, monkeypatch, name, content):
    class Broken(io.BytesIO):
        def readinto(self, _):
            raise OSError("connection reset")

    publish(locate(bucket) / name, content)
    reader = objects.ObjectReader
    monkeypatch.setattr(objects, "ObjectReader", lambda _: reader(Broken(content)))
    with pytest.raises(StorageError, match="connection reset"):
        list(read_piece(Piece(find_files(bucket, lambda *_: False)[0][0])))


def test_a_model_is_fetched_once_and_then_works_offline(bucket, tiny_bart, tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HOME", str(tmp_path))
    for name in FILES:
        storage.copy(Path(tiny_bart, name), locate(bucket) / name)
    files = find_model(bucket)
    assert files.revision == find_model(tiny_bart).revision
    with monkeypatch.context() as patch:
        patch.delattr(mirror, "copy")
        assert find_model(bucket) == files
        patch.delattr(mirror, "locate")
        assert find_model(files.exact_name) == files
    publish(locate(bucket) / "config.json", b"{}")
    monkeypatch.setattr(constants, "HF_HOME", str(tmp_path / "another node"))
    with pytest.raises(StorageError, match="changed during the run"):
        find_model(files.exact_name)


@pytest.mark.parametrize(
    ("output", "environment", "message"),
    [
        ("s3://news/out", {"AWS_SECRET_ACCESS_KEY": "wrong-secret"}, "Check the credentials"),
        ("s3://news/out", {"AWS_ACCESS_KEY_ID": "reader", "AWS_SECRET_ACCESS_KEY": KEYS["reader"]}, "cannot write to"),
        ("s3://news/out", {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{free_ports(1)[0]}"}, "cannot reach s3://news"),
        ("s3://none/out", {}, "the bucket s3://none does not exist"),
        ("s3://writer:my/own-secret@news/out", {}, "Credentials belong in"),
        ("s3://news/out?secret_key=own-secret", {}, "Credentials belong in"),
        ("/dev/null/out", {}, "cannot write to /dev/null/out"),
    ],
)
def test_a_bad_output_fails_before_any_model_is_sought(s3, output, environment, message):
    command = [sys.executable, "-m", "endorsum", "summarize", tiny.EXAMPLES, output, "--set", "synopsis.model=/none"]
    status, log = finish(start(command, os.environ | environment))
    assert (status, message in log, "-secret" in log, "Traceback" in log) == (1, True, False, False), log


class InstanceRole(BaseHTTPRequestHandler):
    def do_GET(self):
        keys = {"AccessKeyId": "writer", "SecretAccessKey": KEYS["writer"], "Token": "", "Code": "Success"}
        self.send_response(200)
        self.end_headers()
        is_keys = self.path.endswith("/role")
        self.wfile.write(json.dumps(keys | {"Expiration": "2100-01-01T00:00:00Z"}).encode() if is_keys else b"role")

    do_PUT = do_GET

    def log_message(self, *_):
        pass


def test_an_instance_role_gives_the_keys(bucket, tmp_path):
    with HTTPServer(("127.0.0.1", 0), InstanceRole) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        environment = {name: value for name, value in os.environ.items() if "_KEY" not in name and "EC2" not in name}
        environment |= {"HOME": tmp_path, "AWS_EC2_METADATA_SERVICE_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}
        script = f"from endorsum.storage import *; publish(locate('{bucket}/a'), b'written')"
        assert finish(start([sys.executable, "-c", script], environment)) == (0, "")
        server.shutdown()
    assert locate(f"{bucket}/a").read_bytes() == b"written"
