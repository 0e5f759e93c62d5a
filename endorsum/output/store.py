"""An OUTPUT folder. It belongs to one fingerprint, and each part in it is written whole and never changed."""

import json
import os
import re
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from endorsum.errors import OutputError
from endorsum.output import tables
from endorsum.records import Event, Rejection, Summary

FORMAT_VERSION = 1
CLAIM, RUN = "fingerprint.json", "run.json"
FOLDERS = ("summaries", "endorsements", "events", "rejected")
PART_NAME = re.compile(r"(part|input)-[0-9a-f]{16}-\d{5,}\.(parquet|jsonl)")
UNFINISHED_NAME = re.compile(r"\.endorsum-[0-9a-f]{32}")


@dataclass(frozen=True)
class PartReport:
    """Kept inside the part, so that a resumed run can still account for it."""

    summaries: int
    failed: int
    seconds: dict[str, float]


@dataclass(frozen=True)
class Store:
    root: Path
    fingerprint: str

    def claim(self, overwrite: bool) -> None:
        """Make the folder this fingerprint's, or refuse it."""
        with self.explained():
            owner = owner_of(self.root)
            if owner is None and (foreign := [name for name in (CLAIM, RUN) if (self.root / name).exists()]):
                raise OutputError(
                    f"{self.root} holds a {foreign[0]} that Endorsum did not write; choose another folder"
                )
            if owner is not None and overwrite:
                self.clear()
            claim = {"endorsum_format": FORMAT_VERSION, "fingerprint": self.fingerprint}
            self.write(self.root / CLAIM, json.dumps(claim).encode() + b"\n")
            if owner_of(self.root) != self.fingerprint:
                raise OutputError(
                    f"{self.root} holds the results of another input or other settings; "
                    "choose another folder, or pass --overwrite to replace them"
                )
            for folder in FOLDERS:
                (self.root / folder).mkdir(exist_ok=True)

    def clear(self) -> None:
        """Remove what Endorsum wrote. In this order, a crash leaves a run that can be resumed or cleared."""
        (self.root / RUN).unlink(missing_ok=True)
        for path in [*(file for folder in FOLDERS for file in (self.root / folder).glob("*")), *self.root.glob(".*")]:
            if PART_NAME.fullmatch(path.name) or UNFINISHED_NAME.fullmatch(path.name):
                path.unlink()
        (self.root / CLAIM).unlink()

    def part(self, folder: str, number: int, kind: str = "part") -> Path:
        suffix = "jsonl" if folder == "rejected" else "parquet"
        return self.root / folder / f"{kind}-{self.fingerprint}-{number:05}.{suffix}"

    def write_events(self, number: int, events: Sequence[Event]) -> None:
        self.write(self.part("events", number), tables.parquet_bytes(tables.events_table(events)))

    def read_events(self, number: int) -> Iterator[Event]:
        return tables.stored_events(self.part("events", number))

    def write_rejections(self, number: int, rejections: Sequence[Rejection], kind: str) -> None:
        if rejections:
            lines = "".join(json.dumps(asdict(rejection)) + "\n" for rejection in rejections)
            self.write(self.part("rejected", number, kind), lines.encode())

    def write_results(
        self, number: int, summaries: Sequence[Summary], failures: Sequence[Rejection], seconds: dict[str, float]
    ) -> None:
        """The summaries go last: a part is done once they exist."""
        self.write(self.part("endorsements", number), tables.parquet_bytes(tables.endorsements_table(summaries)))
        self.write_rejections(number, failures, "part")
        report = json.dumps(asdict(PartReport(len(summaries), len(failures), seconds)))
        table = tables.summaries_table(summaries).replace_schema_metadata({"endorsum": report})
        self.write(self.part("summaries", number), tables.parquet_bytes(table))

    def is_done(self, number: int) -> bool:
        return self.part("summaries", number).exists()

    def report(self, number: int) -> PartReport:
        return PartReport(**json.loads(pq.read_schema(self.part("summaries", number)).metadata[b"endorsum"]))

    def parts(self, folder: str) -> list[Path]:
        return sorted((self.root / folder).glob(f"*-{self.fingerprint}-*"))

    def summaries(self) -> Iterator[dict[str, Any]]:
        for path in self.parts("summaries"):
            yield from tables.rows(path)

    def rejections(self) -> Iterator[Rejection]:
        for path in self.parts("rejected"):
            with path.open() as lines:
                yield from (Rejection(**json.loads(line)) for line in lines)

    def finish(self, run: dict[str, Any]) -> None:
        parts = [path for folder in FOLDERS for path in self.parts(folder)]
        header = {"format_version": FORMAT_VERSION, "fingerprint": self.fingerprint}
        listed = {"parts": [path.relative_to(self.root).as_posix() for path in parts]}
        self.write(self.root / RUN, json.dumps(header | run | listed, indent=2).encode() + b"\n")

    def write(self, path: Path, content: bytes) -> None:
        """A file appears whole or not at all, and one that exists stays as it is."""
        if path.exists():
            return
        unfinished = self.root / f".endorsum-{uuid.uuid4().hex}"
        with self.explained():
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                with unfinished.open("wb") as file:
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
                if not path.exists():
                    unfinished.rename(path)
            finally:
                unfinished.unlink(missing_ok=True)

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise OutputError(f"cannot write to {self.root}: {error}") from None


def owner_of(root: Path) -> str | None:
    try:
        claim = json.loads((root / CLAIM).read_bytes())
        return claim["fingerprint"] if "endorsum_format" in claim else None
    except (FileNotFoundError, ValueError, TypeError, KeyError):
        return None


def is_output(path: Path) -> bool:
    """Whether a run wrote this file. An OUTPUT may lie inside an INPUT folder."""
    if path.name in (CLAIM, RUN):
        return owner_of(path.parent) is not None
    return path.parent.name in FOLDERS and PART_NAME.fullmatch(path.name) is not None
