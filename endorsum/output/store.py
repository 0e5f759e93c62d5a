"""An OUTPUT folder. It belongs to one fingerprint, and each part in it is written whole and never changed."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import pyarrow as pa

from endorsum import storage
from endorsum.batching import batches
from endorsum.errors import OutputError
from endorsum.output import tables
from endorsum.output.claims import CLAIM, claim_on, now, owner_of, sole_bidder, taken
from endorsum.output.tables import Row
from endorsum.records import Rejection, Story
from endorsum.storage import Location

FORMAT_VERSION = 2
RUN = "run.json"
FOLDERS = ("summaries", "endorsements", "events", "rejected")
# Everything that a run leaves, by its path within OUTPUT.
OUR_FILE = re.compile(
    rf"(?:{'|'.join(FOLDERS)})/(?:part|input|events)-[0-9a-f]{{16}}-\d{{5,}}\.(?:parquet|jsonl)"
    r"|digest/(?:(?:index|(?:page|unchanged)-\d+|events/[0-9a-f]{16})\.html|feed\.xml|(?:digest|stories)\.js|"
    r"digest\.css)"
)
WORK_FOLDER = re.compile(r"\.endorsum-work-[0-9a-f]{16}")
PAGES_AT_ONCE = 256


@dataclass(frozen=True)
class PartReport:
    """Kept inside the part, so that a resumed run can still account for it."""

    counts: dict[str, int] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)
    worker: str | None = None


@dataclass(frozen=True)
class Store:
    root: Location
    fingerprint: str

    @property
    def work(self) -> Location:
        """What a run needs only until it has finished."""
        return self.root / f".endorsum-work-{self.fingerprint}"

    @property
    def clearer(self) -> str:
        """The owner while an earlier run's files are being removed for this one."""
        return f"clearing for {self.fingerprint}"

    def check_available(self, overwrite: bool) -> None:
        marks = (CLAIM, RUN, "digest/index.html", "digest/feed.xml")
        present = [name for name in marks if (self.root / name).exists()]  # first, for another run may claim meanwhile
        if (owner := owner_of(self.root)) is None and present:
            raise OutputError(f"{self.root} holds a {present[0]} that Endorsum did not write; choose another folder")
        if owner not in (None, self.fingerprint, self.clearer) and not overwrite:
            raise taken(self.root)

    def claim(self, overwrite: bool, previous: str | None = None) -> None:
        """Make the folder this fingerprint's, or refuse it. `previous` is the night before's fingerprint."""
        with sole_bidder(self.root, self.fingerprint, self.work, overwrite):
            self.check_available(overwrite)
            before = claim_on(self.root) or {}
            claim = {"endorsum_format": FORMAT_VERSION, "previous": previous, "began": before.get("began", now())}
            is_under_way = before.get("fingerprint") == self.fingerprint and not self.is_finished()
            if before and not is_under_way and (overwrite or before["fingerprint"] == self.clearer):
                # The claim changes first, so that a run which is still writing here takes its own files back.
                self.replace(self.root / CLAIM, json_line(claim | {"fingerprint": self.clearer}))
                self.clear()
            if owner_of(self.root) != self.fingerprint:
                self.replace(self.root / CLAIM, json_line(claim | {"fingerprint": self.fingerprint}))
        for name in storage.matching(self.root, ".*"):
            if WORK_FOLDER.fullmatch(name) and name != self.work.name:
                storage.remove_tree(self.root / name)
        for folder in FOLDERS:
            storage.make_folder(self.root / folder)

    def clear(self) -> None:
        """Remove what Endorsum wrote."""
        (self.root / RUN).unlink(missing_ok=True)
        self.remove(self.our_files(*FOLDERS, "digest"))

    def our_files(self, *folders: str) -> list[str]:
        names = (f"{folder}/{name}" for folder in folders for name in storage.matching(self.root / folder, "**"))
        return list(filter(OUR_FILE.fullmatch, names))

    def remove(self, names: Iterable[str]) -> None:
        with storage.writing_to(self.root):
            storage.concurrently(lambda name: (self.root / name).unlink(missing_ok=True), names)

    def discard_work(self) -> None:
        storage.remove_tree(self.work)
        storage.remove_if_empty(self.root)

    def part(self, folder: str, number: int, kind: str = "part") -> Location:
        suffix = "jsonl" if folder == "rejected" else "parquet"
        return self.root / folder / f"{kind}-{self.fingerprint}-{number:05}.{suffix}"

    def write_stories(self, number: int, stories: Sequence[Story]) -> None:
        self.commit(
            self.part("events", number), tables.parquet_bytes(list(map(tables.story_row, stories)), tables.EVENTS)
        )

    def read_stories(self, number: int) -> Iterator[Story]:
        return map(tables.stored_story, tables.rows(self.part("events", number)))

    def write_rejections(self, number: int, rejections: Sequence[Rejection], kind: str, afresh: bool = False) -> None:
        if rejections:
            lines = "".join(json.dumps(asdict(rejection)) + "\n" for rejection in rejections)
            self.commit(self.part("rejected", number, kind), lines.encode(), afresh)
        elif afresh:
            self.part("rejected", number, kind).unlink(missing_ok=True)

    def write_results(
        self,
        number: int,
        summaries: Sequence[Row],
        endorsements: Sequence[Row],
        failures: Sequence[Rejection] = (),
        report: PartReport = PartReport(),
    ) -> None:
        """The summaries go last: a part is done once they exist."""
        afresh = not self.part("summaries", number).exists()  # a try that died here may have failed on other events
        self.commit(self.part("endorsements", number), tables.parquet_bytes(endorsements, tables.ENDORSEMENTS), afresh)
        self.write_rejections(number, failures, "part", afresh)
        counts = report.counts | {"summaries": len(summaries), "failed": len(failures)}
        metadata = {"endorsum": json.dumps(asdict(report) | {"counts": counts})}
        self.commit(self.part("summaries", number), tables.parquet_bytes(summaries, tables.SUMMARIES, metadata))

    def write_pages(self, pages: Iterable[tuple[str, bytes]]) -> None:
        for some in batches(pages, lambda _: 1, PAGES_AT_ONCE):
            self.check_ours()
            storage.concurrently(lambda page: self.replace(self.root / "digest" / page[0], page[1]), some)

    def undone(self, numbers: Iterable[int]) -> list[int]:
        stored = {*self.parts("summaries"), *self.parts("endorsements")}
        return [n for n in numbers if not {self.part("summaries", n), self.part("endorsements", n)} <= stored]

    def report(self, number: int) -> PartReport:
        return PartReport(**json.loads(tables.metadata(self.part("summaries", number))[b"endorsum"]))

    def parts(self, folder: str) -> list[Location]:
        return [self.root / name for name in self.our_files(folder) if self.fingerprint in name]

    def rows(self, folder: str, number: int) -> Iterator[Row]:
        """None where a run that only grouped has no such part."""
        return tables.rows(path) if (path := self.part(folder, number)).exists() else iter(())

    def summaries(self) -> Iterator[Row]:
        for path in self.parts("summaries"):
            yield from tables.rows(path)

    def rejections(self) -> Iterator[Rejection]:
        """Failed events first."""
        for path in sorted(self.parts("rejected"), key=lambda path: not path.name.startswith("part")):
            with storage.open_input(path) as lines:
                yield from (Rejection(**json.loads(line)) for line in lines)

    def finish(self, run: dict[str, Any]) -> None:
        names = self.our_files(*FOLDERS)
        self.check_ours()
        self.remove(name for name in names if self.fingerprint not in name)  # of a replaced run that died mid-write
        header = {"format_version": FORMAT_VERSION, "fingerprint": self.fingerprint}
        footer = {"finished": now(), "parts": [name for name in names if self.fingerprint in name]}
        self.commit(self.root / RUN, json_line(header | run | footer, indent=2))
        self.discard_work()

    def is_finished(self) -> bool:
        return owner_of(self.root) == self.fingerprint and (self.root / RUN).exists()

    def lost_parts(self) -> list[str]:
        """Of a finished run."""
        stored = set(self.our_files(*FOLDERS))
        return [name for name in self.run()["parts"] if name not in stored]

    def run(self) -> dict[str, Any]:
        return json.loads((self.root / RUN).read_bytes())

    def check_ours(self) -> None:
        if owner_of(self.root) != self.fingerprint:
            raise OutputError(f"{self.root} was emptied, or taken over by another run, while this one was writing")

    def commit(self, path: Location, content: bytes | pa.Buffer, afresh: bool = False) -> None:
        """A result. A run that takes the folder over either sees it and clears it, or is seen by the second check."""
        self.check_ours()
        (self.replace if afresh else self.write)(path, content)
        try:
            self.check_ours()
        except OutputError:
            path.unlink(missing_ok=True)
            raise

    def write(self, path: Location, content: bytes | pa.Buffer) -> None:
        """A file that exists stays as it is."""
        if not path.exists():
            self.replace(path, content)

    def replace(self, path: Location, content: bytes | pa.Buffer) -> None:
        storage.publish(path, content, self.work)


def json_line(value: object, indent: int | None = None) -> bytes:
    return json.dumps(value, indent=indent).encode() + b"\n"


def is_output(folder: Location, name: str) -> bool:
    """Whether a run wrote this file, in an OUTPUT that lies inside the INPUT `folder`."""
    parts = name.split("/")
    for cut in range(len(parts))[-3:]:
        inner = "/".join(parts[cut:])
        if (inner in (CLAIM, RUN) or OUR_FILE.fullmatch(inner)) and owner_of(folder / "/".join(parts[:cut])):
            return True
    return False
