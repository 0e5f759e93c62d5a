"""The job: store the events in parts, summarize each part, write the digest, and last of all run.json."""

import math
import secrets
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial

from endorsum import __version__
from endorsum.digest.site import write_site
from endorsum.distributed import nodes
from endorsum.distributed.adapter import run_tasks, run_workers
from endorsum.distributed.events import EventsJob, survey
from endorsum.distributed.metrics import Metered
from endorsum.distributed.progress import Progress, follow
from endorsum.distributed.request import JobRequest
from endorsum.distributed.stages import ModelWorker
from endorsum.distributed.workers import size_workers, uses_gpus
from endorsum.output.claims import owner_of, taken
from endorsum.output.store import Store
from endorsum.staging.assembly import Assembled
from endorsum.storage import concurrently
from endorsum.text import digest

COUNTS = ("events", "articles", "copies", "new", "updated", "unchanged", "too_few_sources", "rejected")
MODEL_COUNTS = ("summaries", "failed", "synopses")


@dataclass(frozen=True)
class Outcome:
    store: Store
    counts: dict[str, int]
    resumed_events: int = 0


def run_job(request: JobRequest, progress: Metered) -> Outcome:
    """Ray must be running."""
    if request.models:
        uses_gpus([*nodes.alive().values()], request.settings.runtime)  # fails before the reading
    started = time.perf_counter()
    surveys = survey(request.files, progress)
    input_digest = digest([each.digest for each in surveys])
    store = request.store(input_digest)
    owner = owner_of(store.root)
    # What `endorsum events` left for the same input is written again, so nothing is lost by replacing it.
    only_grouped = bool(request.models) and owner == request.events_fingerprint(input_digest)
    is_resumed = owner == store.fingerprint and not store.is_finished()
    overwrite = (request.overwrite and not is_resumed) or only_grouped
    store.check_available(overwrite)
    if store.is_finished() and not overwrite and not store.lost_parts():
        store.discard_work()
        counts = store.run()["counts"]
        return Outcome(store, counts, counts.get("summaries", counts["events"]))
    events = EventsJob(request, store, surveys, progress)
    try:
        resumed = run_stages(request, events, overwrite, progress, started)
    except Exception:
        # Another run may have taken the spool away: one with other settings, or a twin that has finished.
        may_replace = overwrite and not events.has_claimed
        if may_replace or not store.is_finished() or store.lost_parts():
            give_way_if_taken(store, may_replace)
            raise
        store.discard_work()
        resumed = 0
    return Outcome(store, store.run()["counts"], resumed)


def give_way_if_taken(store: Store, may_replace: bool) -> None:
    if not may_replace and owner_of(store.root) not in (None, store.fingerprint, store.clearer):
        store.discard_work()
        raise taken(store.root) from None


def run_stages(request: JobRequest, events: EventsJob, overwrite: bool, progress: Metered, started: float) -> int:
    """Returns how many summaries an earlier run had written."""
    store, parts, resumed = events.store, events.run(overwrite), 0
    counts, seconds, workers = events.counts, Counter(events.seconds), Counter[str]()
    progress.count(counts)
    if request.models:
        resumed = summarize(request, store, parts, progress)
        for report in concurrently(store.report, (part.number for part in parts)):
            counts.update(report.counts)
            seconds.update(report.seconds)
            workers.update(filter(None, [report.worker]))
        progress.count(counts)
    if request.command == "summarize":
        began = time.perf_counter()
        progress.begin("Writing the digest", len(parts) + 1)
        pages = [None, *(part.number for part in parts)]
        follow(run_tasks(partial(write_site, store, request.settings.digest), pages), progress)
        seconds.update({"digest": time.perf_counter() - began})
    seconds.update({"job": (spent := time.perf_counter() - started)})
    rates = {"articles": counts["articles"] / spent, "events": counts["events"] / spent}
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
            "resumed_events": resumed,
            "per_second": {name: round(rate, 3) for name, rate in rates.items()},
            "parts_by_worker": workers,
        }
    )
    return resumed


def summarize(request: JobRequest, store: Store, parts: Sequence[Assembled], progress: Progress) -> int:
    remaining = [parts[number] for number in store.undone(range(len(parts)))]
    total = sum(part.unwritten for part in parts)
    resumed = total - sum(part.unwritten for part in remaining)
    progress.begin("Summarizing events", total, resumed)
    if remaining:
        workers = size_workers([*nodes.alive().values()], request.settings.runtime, len(remaining))
        threads, run = max(1, math.ceil(workers.cpus)), secrets.randbits(48)
        worker = partial(ModelWorker, store, request.exact_settings, threads, workers.gpus, run)
        follow(run_workers(worker, [part.number for part in remaining], workers), progress)
    return resumed
