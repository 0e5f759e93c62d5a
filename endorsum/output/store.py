"""An OUTPUT folder. It belongs to one fingerprint, and each part in it is written whole and never changed."""

import json
import os
import re
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from endorsum.errors import OutputError
from endorsum.output import tables
from endorsum.output.tables import Row
from endorsum.records import Rejection, Story

FORMAT_VERSION = 1
CLAIM, RUN = "fingerprint.json", "run.json"
FOLDERS = ("summaries", "endorsements", "events", "rejected")
# Everything that a run leaves, by its path within OUTPUT.
OUR_FILE = re.compile(
    rf"(?:{'|'.join(FOLDERS)})/(?:part|input|events)-[0-9a-f]{{16}}-\d{{5,}}\.(?:parquet|jsonl)"
    r"|digest/(?:(?:index|(?:page|unchanged)-\d+|events/[0-9a-f]{16})\.html|feed\.xml|(?:digest|stories)\.js|digest\.css)"
)
WORK_FOLDER = re.compile(r"\.endorsum-work-[0-9a-f]{16}")


@dataclass(frozen=True)
class PartReport:
    """Kept inside the part, so that a resumed run can still account for it."""

    counts: dict[str, int] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Store:
    root: Path
    fingerprint: str

    @property
    def work(self) -> Path:
        """What a run needs only until it has finished."""
        return self.root / f".endorsum-work-{self.fingerprint}"

    def check_available(self, overwrite: bool) -> None:
        with self.explained():
            owner = owner_of(self.root)
            marks = (CLAIM, RUN, "digest/index.html", "digest/feed.xml")
            if owner is None and (foreign := [name for name in marks if (self.root / name).exists()]):
                raise OutputError(
                    f"{self.root} holds a {foreign[0]} that Endorsum did not write; choose another folder"
                )
        if owner not in (None, self.fingerprint) and not overwrite:
            raise OutputError(
                f"{self.root} holds the results of another input or other settings; "
                "choose another folder, or pass --overwrite to replace them"
            )

    def claim(self, overwrite: bool, previous: str | None = None) -> None:
        """Make the folder this fingerprint's, or refuse it. `previous` is the night before's fingerprint."""
        self.check_available(overwrite)
        with self.explained():
            began = (claim_on(self.root) or {}).get("began", now())
            if overwrite and owner_of(self.root):
                self.clear()
            claim = {"endorsum_format": FORMAT_VERSION, "fingerprint": self.fingerprint, "previous": previous}
            self.write(self.root / CLAIM, json.dumps(claim | {"began": began}).encode() + b"\n")
            self.check_available(overwrite=False)
            for path in self.root.glob(".*"):
                if WORK_FOLDER.fullmatch(path.name) and path != self.work:
                    shutil.rmtree(path, ignore_errors=True)
            for folder in FOLDERS:
                (self.root / folder).mkdir(exist_ok=True)

    def clear(self) -> None:
        """Remove what Endorsum wrote. In this order, a crash leaves a run that can be resumed or cleared."""
        (self.root / RUN).unlink(missing_ok=True)
        for path in [file for folder in (*FOLDERS, "digest") for file in (self.root / folder).rglob("*")]:
            if OUR_FILE.fullmatch(path.relative_to(self.root).as_posix()):
                path.unlink()
        (self.root / CLAIM).unlink()

    def discard_work(self) -> None:
        shutil.rmtree(self.work, ignore_errors=True)
        with suppress(OSError):
            if not owner_of(self.root):
                self.root.rmdir()

    def part(self, folder: str, number: int, kind: str = "part") -> Path:
        suffix = "jsonl" if folder == "rejected" else "parquet"
        return self.root / folder / f"{kind}-{self.fingerprint}-{number:05}.{suffix}"

    def write_stories(self, number: int, stories: Sequence[Story]) -> None:
        self.write(
            self.part("events", number), tables.parquet_bytes(list(map(tables.story_row, stories)), tables.EVENTS)
        )

    def read_stories(self, number: int) -> Iterator[Story]:
        return map(tables.stored_story, tables.rows(self.part("events", number)))

    def write_rejections(self, number: int, rejections: Sequence[Rejection], kind: str) -> None:
        if rejections:
            lines = "".join(json.dumps(asdict(rejection)) + "\n" for rejection in rejections)
            self.write(self.part("rejected", number, kind), lines.encode())

    def write_results(
        self,
        number: int,
        summaries: Sequence[Row],
        endorsements: Sequence[Row],
        failures: Sequence[Rejection] = (),
        report: PartReport = PartReport(),
    ) -> None:
        """The summaries go last: a part is done once they exist."""
        self.write(self.part("endorsements", number), tables.parquet_bytes(endorsements, tables.ENDORSEMENTS))
        self.write_rejections(number, failures, "part")
        counts = report.counts | {"summaries": len(summaries), "failed": len(failures)}
        metadata = {"endorsum": json.dumps(asdict(PartReport(counts, report.seconds)))}
        self.write(self.part("summaries", number), tables.parquet_bytes(summaries, tables.SUMMARIES, metadata))

    def is_done(self, number: int) -> bool:
        return self.part("summaries", number).exists()

    def report(self, number: int) -> PartReport:
        return PartReport(**json.loads(pq.read_schema(self.part("summaries", number)).metadata[b"endorsum"]))

    def parts(self, folder: str) -> list[Path]:
        return sorted((self.root / folder).glob(f"*-{self.fingerprint}-*"))

    def rows(self, folder: str, number: int) -> Iterator[Row]:
        """None where a run that only grouped has no such part."""
        return tables.rows(path) if (path := self.part(folder, number)).exists() else iter(())

    def summaries(self) -> Iterator[Row]:
        for path in self.parts("summaries"):
            yield from tables.rows(path)

    def rejections(self) -> Iterator[Rejection]:
        for path in self.parts("rejected"):
            with path.open() as lines:
                yield from (Rejection(**json.loads(line)) for line in lines)

    def finish(self, run: dict[str, Any]) -> None:
        parts = [path for folder in FOLDERS for path in self.parts(folder)]
        header = {"format_version": FORMAT_VERSION, "fingerprint": self.fingerprint}
        footer = {
            "finished": now(),
            "parts": [path.relative_to(self.root).as_posix() for path in parts],
        }
        self.write(self.root / RUN, json.dumps(header | run | footer, indent=2).encode() + b"\n")
        self.discard_work()

    def is_finished(self) -> bool:
        return owner_of(self.root) == self.fingerprint and (self.root / RUN).exists()

    def lost_parts(self) -> list[str]:
        """Of a finished run."""
        return [name for name in self.run()["parts"] if not (self.root / name).exists()]

    def run(self) -> dict[str, Any]:
        return json.loads((self.root / RUN).read_bytes())

    def write(self, path: Path, content: bytes | pa.Buffer) -> None:
        """A file appears whole or not at all, and one that exists stays as it is."""
        unfinished = self.work / uuid.uuid4().hex
        with self.explained():
            if path.exists():
                return
            for folder in (self.work, path.parent):
                folder.mkdir(parents=True, exist_ok=True)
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


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def claim_on(root: Path) -> dict[str, Any] | None:
    try:
        claim = json.loads((root / CLAIM).read_bytes())
    except (OSError, ValueError):
        return None
    return claim if isinstance(claim, dict) and claim.keys() >= {"endorsum_format", "fingerprint"} else None


def owner_of(root: Path) -> str | None:
    return claim["fingerprint"] if (claim := claim_on(root)) else None


def is_output(path: Path, input_folder: Path) -> bool:
    """Whether a run wrote this file in an OUTPUT that lies inside the INPUT folder."""
    for root in path.parents[:3]:
        name = path.relative_to(root).as_posix()
        if (name in (CLAIM, RUN) or OUR_FILE.fullmatch(name)) and root.is_relative_to(input_folder) and owner_of(root):
            return True
    return False
