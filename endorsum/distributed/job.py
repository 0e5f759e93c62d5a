"""The summarize job: survey the input, store its events in parts, summarize each part, write run.json."""

import math
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Protocol

import ray

from endorsum import __version__
from endorsum.distributed.adapter import run_tasks, run_workers
from endorsum.distributed.request import JobRequest, nothing_readable
from endorsum.distributed.stages import ModelWorker, store_events
from endorsum.distributed.workers import size_workers
from endorsum.events.trust import Trust
from endorsum.output.store import Store
from endorsum.sources.plan import Plan, make_plan, survey_file


class Progress(Protocol):
    def begin(self, stage: str, total: int | None = None, done: int = 0) -> None: ...

    def advance(self, steps: int) -> None: ...


@dataclass(frozen=True)
class Outcome:
    store: Store
    counts: dict[str, int]
    resumed_events: int


def run_job(request: JobRequest, progress: Progress) -> Outcome:
    """Ray must be running."""
    started = time.perf_counter()
    trust = request.settings.votes.trust
    plan = survey(request.paths, trust, progress)
    if not plan.parts:
        raise nothing_readable(request.source, plan.first_rejection)
    store = Store(request.output, request.fingerprint(plan.digest))
    store.claim(request.overwrite)
    store.write_rejections(len(plan.shards), request.skipped, "input")

    events = sum(plan.parts.values())
    progress.begin("Storing events", events)
    follow(run_tasks(partial(store_events, store, trust), plan.shards), progress)
    seconds = defaultdict(float, reading=time.perf_counter() - started)

    resumed = {number: count for number, count in plan.parts.items() if store.is_done(number)}
    progress.begin("Summarizing events", events, sum(resumed.values()))
    if remaining := [number for number in plan.parts if number not in resumed]:
        workers = size_workers(ray.cluster_resources(), request.settings.runtime, len(remaining))
        worker = partial(ModelWorker, store, request.exact_settings, math.ceil(workers.cpus), workers.gpus)
        follow(run_workers(worker, remaining, workers), progress)

    reports = [store.report(number) for number in plan.parts]
    for report in reports:
        for stage, spent in report.seconds.items():
            seconds[stage] += spent
    counts = {
        "events": events,
        "articles": plan.articles,
        "summaries": sum(report.summaries for report in reports),
        "failed": sum(report.failed for report in reports),
        "rejected": plan.rejections + len(request.skipped),
    }
    store.finish(
        {
            "endorsum_version": __version__,
            "input": request.source,
            "settings": asdict(request.settings),
            "models": {
                stage: {"name": files.name, "revision": files.revision} for stage, files in request.models.items()
            },
            "counts": counts,
            "seconds": {stage: round(spent, 2) for stage, spent in seconds.items()},
        }
    )
    return Outcome(store, counts, sum(resumed.values()))


def survey(paths: Sequence[Path], trust: Trust, progress: Progress) -> Plan:
    progress.begin("Reading files", len(paths))
    surveys = {}
    for each in run_tasks(lambda path: [survey_file(path, trust)], paths):
        surveys[each.path] = each
        progress.advance(1)
    return make_plan([surveys[path] for path in paths])


def follow(steps: Iterable[int], progress: Progress) -> None:
    for step in steps:
        progress.advance(step)
