"""The job: store the events in parts, summarize each part, write the digest, and last of all run.json."""

import math
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial

import ray

from endorsum import __version__
from endorsum.digest.site import write_site
from endorsum.distributed.adapter import run_tasks, run_workers
from endorsum.distributed.events import EventsJob, survey
from endorsum.distributed.progress import Progress, follow
from endorsum.distributed.request import JobRequest
from endorsum.distributed.stages import ModelWorker
from endorsum.distributed.workers import size_workers
from endorsum.output.store import Store, owner_of
from endorsum.staging.assembly import Assembled
from endorsum.text import digest

COUNTS = ("events", "articles", "copies", "new", "updated", "unchanged", "too_few_sources", "rejected")
MODEL_COUNTS = ("summaries", "failed", "synopses")


@dataclass(frozen=True)
class Outcome:
    store: Store
    counts: dict[str, int]
    resumed_events: int = 0


def run_job(request: JobRequest, progress: Progress) -> Outcome:
    """Ray must be running."""
    surveys = survey(request.files, progress)
    input_digest = digest([each.digest for each in surveys])
    store = request.store(input_digest)
    # What `endorsum events` left for the same input is written again, so nothing is lost by replacing it.
    only_grouped = bool(request.models) and owner_of(store.root) == request.events_fingerprint(input_digest)
    is_resumed = owner_of(store.root) == store.fingerprint and not store.is_finished() and store.work.exists()
    overwrite = (request.overwrite and not is_resumed) or only_grouped
    store.check_available(overwrite)
    if store.is_finished() and not overwrite and not store.lost_parts():
        counts = store.run()["counts"]
        return Outcome(store, counts, counts.get("summaries", counts["events"]))
    try:
        resumed = run_stages(request, EventsJob(request, store, surveys, progress), overwrite, progress)
    except Exception:
        # Unless a twin run has finished, and taken the spool away.
        if overwrite or not store.is_finished() or store.lost_parts():
            raise
        store.discard_work()
        resumed = 0
    return Outcome(store, store.run()["counts"], resumed)


def run_stages(request: JobRequest, events: EventsJob, overwrite: bool, progress: Progress) -> int:
    """Returns how many summaries an earlier run had written."""
    store, parts, resumed = events.store, events.run(overwrite), 0
    counts, seconds = events.counts, Counter(events.seconds)
    if request.models:
        resumed = summarize(request, store, parts, progress)
        for report in (store.report(part.number) for part in parts):
            counts.update(report.counts)
            seconds.update(report.seconds)
        started = time.perf_counter()
        progress.begin("Writing the digest", len(parts) + 1)
        pages = [None, *(part.number for part in parts)]
        follow(run_tasks(partial(write_site, store, request.settings.digest), pages), progress)
        seconds.update({"digest": time.perf_counter() - started})
    store.finish(
        {
            "endorsum_version": __version__,
            "command": request.command,
            "input": request.source,
            "previous": request.previous and str(request.previous.store.root),
            "settings": asdict(request.settings),
            "models": {
                stage: {"name": files.name, "revision": files.revision} for stage, files in request.models.items()
            },
            "recipe": request.recipe,
            "counts": {name: counts[name] for name in COUNTS + MODEL_COUNTS * bool(request.models)},
            "seconds": {stage: round(spent, 2) for stage, spent in seconds.items()},
        }
    )
    return resumed


def summarize(request: JobRequest, store: Store, parts: Sequence[Assembled], progress: Progress) -> int:
    remaining = [part for part in parts if not store.is_done(part.number)]
    total = sum(part.unwritten for part in parts)
    resumed = total - sum(part.unwritten for part in remaining)
    progress.begin("Summarizing events", total, resumed)
    if remaining:
        workers = size_workers(ray.cluster_resources(), request.settings.runtime, len(remaining))
        worker = partial(ModelWorker, store, request.exact_settings, math.ceil(workers.cpus), workers.gpus)
        follow(run_workers(worker, [part.number for part in remaining], workers), progress)
    return resumed
