"""Connecting to S3 and Google Cloud Storage. Each process finds its own credentials, so none travels or is logged."""

import os
import re
from collections.abc import Iterator
from configparser import Error, RawConfigParser
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from urllib.parse import parse_qsl, urlencode

from pyarrow import fs

from endorsum.errors import StorageError

SCHEMES = {"s3": "s3", "gs": "gs", "gcs": "gs"}
OPTIONS = ("endpoint_override", "scheme", "region")
URI = re.compile(r"(\w+)://(anonymous@)?([\w.-]+)(/.*?)?(?:\?(\w+=.*))?", re.DOTALL)
# The waits between S3's tries double from 50 ms, so these outlast some three minutes.
S3_TRIES, GCS_PATIENCE = 13, timedelta(minutes=3)
FIRST_CONTACT_TRIES, FIRST_CONTACT_PATIENCE = 2, timedelta(seconds=5)
CONNECT_SECONDS, SILENT_SECONDS = 3, 30


@dataclass(frozen=True)
class Bucket:
    scheme: str
    name: str
    options: tuple[tuple[str, str], ...] = ()
    anonymous: bool = False

    def uri(self, key: str) -> str:
        query = f"?{urlencode(self.options)}" if self.options else ""
        return f"{self.scheme}://{'anonymous@' * self.anonymous}{self.name}/{key}{query}"


def parse_uri(uri: str) -> tuple[Bucket, str]:
    """A bucket and a key. A URI that is refused is not repeated, for it may hold a secret."""
    scheme = uri.partition("://")[0].lower()
    if scheme not in SCHEMES:
        raise StorageError(f"{scheme}:// paths are not supported; give a local path, s3:// or gs://")
    match = URI.fullmatch(uri)
    options = tuple(parse_qsl(match[5] or "")) if match else ()
    if not match or any(name not in OPTIONS or "@" in value for name, value in options):
        raise StorageError(
            f"a URI must read {scheme}://BUCKET/PATH, with no options but {', '.join(OPTIONS)}. "
            "Credentials belong in the environment or a profile"
        )
    key = "/".join(filter(None, (match[4] or "").split("/")))
    return Bucket(SCHEMES[scheme], match[3], options, bool(match[2])), key


@cache
def connect(bucket: Bucket, patient: bool = True, one_request: bool = False) -> fs.FileSystem:
    """`one_request` suits small objects only: a large one that failed to start would be published empty."""
    options = dict(bucket.options)
    if bucket.scheme == "gs":
        options.pop("region", None)
        patience = GCS_PATIENCE if patient else FIRST_CONTACT_PATIENCE
        return fs.GcsFileSystem(anonymous=bucket.anonymous, retry_time_limit=patience, **options)
    configured = profile()
    endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")
    if endpoint := options.pop("endpoint_override", None) or endpoint or configured.get("endpoint_url"):
        region = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION") or configured.get("region")
        options = {"endpoint_override": endpoint, "region": region or "us-east-1"} | options
    elif "region" not in options:
        options["region"] = fs.resolve_s3_region(bucket.name)
    return fs.S3FileSystem(
        anonymous=bucket.anonymous,
        retry_strategy=fs.AwsDefaultS3RetryStrategy(S3_TRIES if patient else FIRST_CONTACT_TRIES),
        connect_timeout=CONNECT_SECONDS,
        request_timeout=SILENT_SECONDS if patient else CONNECT_SECONDS,
        allow_delayed_open=one_request,
        **options,
    )


def profile() -> dict[str, str]:
    """pyarrow reads a profile's keys, but not its endpoint."""
    parser, name = RawConfigParser(strict=False), os.environ.get("AWS_PROFILE", "default")
    try:
        parser.read(path := os.path.expanduser(os.environ.get("AWS_CONFIG_FILE", "~/.aws/config")))
    except Error:  # its message quotes the line, which may hold a key
        raise StorageError(f"{path} has a line that is neither a [section] nor a key = value") from None
    return next((dict(parser[each]) for each in (f"profile {name}", name) if each in parser), {})


def check_bucket(bucket: Bucket) -> None:
    """A first contact does not wait out an outage, so that a wrong endpoint fails in seconds."""
    name = f"{bucket.scheme}://{bucket.name}"
    with explained("reach", name):
        try:
            kind = connect(bucket, patient=False).get_file_info(bucket.name).type
        except OSError as error:
            if is_denial(error):  # a key may be good for one prefix alone
                return
            raise
    if kind == fs.FileType.NotFound:
        raise StorageError(f"the bucket {name} does not exist")


def is_denial(error: OSError) -> bool:
    return bool(re.search(r"ACCESS_(DENIED|KEY)|SIGNATURE|PERMISSION_DENIED|UNAUTHENTICATED|status 40[13]", str(error)))


@contextmanager
def explained(verb: str, place: object) -> Iterator[None]:
    """A `StorageError` is no `OSError`, so that no reader takes an outage for a damaged file."""
    try:
        yield
    except FileNotFoundError:
        raise
    except (OSError, ValueError) as error:
        advice = ". Check the credentials and their rights" if isinstance(error, OSError) and is_denial(error) else ""
        raise StorageError(f"cannot {verb} {place}: {str(error).rstrip('. ')}{advice}") from None
