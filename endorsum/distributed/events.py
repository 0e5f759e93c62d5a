"""The job before the models: survey the files, read them, plan the events, and store them in parts."""

import time
from collections import Counter
from collections.abc import Sequence
from functools import partial

from endorsum.batching import batches
from endorsum.distributed.adapter import run_tasks
from endorsum.distributed.progress import Progress, follow
from endorsum.distributed.request import JobRequest, nothing_readable
from endorsum.errors import InputError, OutputError
from endorsum.output.claims import owner_of
from endorsum.output.store import Store
from endorsum.records import Rejection
from endorsum.sources.files import InputFile
from endorsum.sources.pieces import PIECE_BYTES, Survey, survey_file
from endorsum.staging.assembly import Assembled, assemble, deal, divide
from endorsum.staging.plan import Plan, make_plan
from endorsum.staging.previous import EarlierPart
from endorsum.staging.reading import FILE_BYTES, Index, Tally, Task, file_tasks, read_task
from endorsum.staging.spool import Spool


def survey(files: Sequence[InputFile], progress: Progress) -> list[Survey]:
    progress.begin("Surveying files", len(files))
    groups = list(batches(files, lambda file: file.size + FILE_BYTES, PIECE_BYTES))
    surveys: dict[InputFile, Survey] = {}
    for some in run_tasks(lambda group: [list(map(survey_file, group))], groups):
        surveys |= {each.pieces[0].file: each for each in some}
        progress.advance(len(some))
    return [surveys[file] for file in files]


class EventsJob:
    def __init__(self, request: JobRequest, store: Store, surveys: Sequence[Survey], progress: Progress) -> None:
        self.request, self.store, self.spool, self.progress = request, store, Spool(store), progress
        self.tasks: list[Task] = []
        if previous := request.previous:
            nights, parts = request.settings.events.quiet_nights, len(previous.store.parts("events"))
            self.tasks += [EarlierPart(previous, number, nights, request.recipe) for number in range(parts)]
        self.first_file_task = len(self.tasks)
        self.tasks += file_tasks([piece for each in surveys for piece in each.pieces])
        self.seconds: dict[str, float] = {}
        self.counts = Counter[str]()
        self.has_claimed = False

    def run(self, overwrite: bool) -> list[Assembled]:
        """Nothing in OUTPUT is replaced until the input has proved readable."""
        request, spool = self.request, self.spool
        if overwrite or owner_of(self.store.root) is None:  # `rm OUTPUT/*` leaves the spool
            spool.discard_results()
        if not spool.path("plan", 0).exists():
            try:
                spool.open()
                plan, rejections = self.make_plan()
                self.store.claim(overwrite, request.night_before)
            except (InputError, OutputError):
                if owner_of(self.store.root) != self.store.fingerprint:
                    self.store.discard_work()
                raise
            self.store.write_rejections(len(self.tasks), rejections, "input")
            spool.write_json("plan", 0, vars(plan))
        self.has_claimed = True
        plan, started = Plan(**spool.read_json("plan", 0)), time.perf_counter()
        deals, parts = divide(plan, len(self.tasks))
        self.progress.begin("Storing events", len(deals) + len(parts))
        follow(run_tasks(partial(deal, spool), deals), self.progress)
        stage, assembled = partial(assemble, spool, request.settings.events.min_sources, bool(request.models)), []
        for part in run_tasks(stage, parts):
            assembled.append(part)
            self.counts.update(part.counts)
            self.progress.advance(1)
        self.counts["rejected"] += plan.rejected
        self.seconds["storing"] = time.perf_counter() - started
        return sorted(assembled, key=lambda part: part.number)

    def make_plan(self) -> tuple[Plan, list[Rejection]]:
        request, started = self.request, time.perf_counter()
        self.progress.begin("Reading", len(self.tasks))
        indexes, tallies = list[Index](), list[Tally]()
        for each in run_tasks(partial(read_task, self.spool, request.rules), list(enumerate(self.tasks))):
            if isinstance(each, Index):
                indexes.append(each)
            else:
                tallies.append(each)
                self.progress.advance(1)
        if all(index.chunk[0] < self.first_file_task for index in indexes):
            faults = [each.first_rejection for each in sorted(tallies, key=lambda tally: tally.task)]
            raise nothing_readable(request.source, next(filter(None, faults[self.first_file_task :]), None))
        self.seconds["reading"], started = time.perf_counter() - started, time.perf_counter()
        self.progress.begin("Grouping")
        rejected = sum(tally.rejections for tally in tallies) + len(request.skipped)
        plan, repeats = make_plan(sorted(indexes, key=lambda index: index.chunk), rejected, run_tasks)
        self.seconds["grouping"] = time.perf_counter() - started
        return plan, [*request.skipped, *repeats]
