"""What the job does with a shard of files and with a part of events. Plain callables that know nothing of Ray."""

from collections.abc import Iterator, Sequence
from itertools import islice

from endorsum.config import Settings
from endorsum.events.trust import Trust
from endorsum.output.store import Store
from endorsum.records import Event, Rejection, Summary
from endorsum.sources.plan import Shard


def store_events(store: Store, trust: Trust, shard: Shard) -> Iterator[int]:
    """Write the shard's parts of `events/` and its rejections. Yields each part's number of events."""
    rejections: list[Rejection] = []
    events = shard.read(rejections, trust)
    for number, count in shard.parts.items():
        part = list(islice(events, count))
        shard.check_unchanged()
        store.write_events(number, part)
        yield count
    next(events, None)  # read on to the end, for the rejections after the last event
    store.write_rejections(shard.number, rejections, "input")


class ModelWorker:
    """All model stages on one device, so that weights load once and embeddings never leave it."""

    def __init__(self, store: Store, settings: Settings, threads: int, gpu_share: float = 0.0) -> None:
        # Imported here so that the driver and the reading tasks never load torch.
        from endorsum.distributed.process import dedicate_process
        from endorsum.summary.pipeline import Pipeline

        dedicate_process(threads, gpu_share)
        self.store, self.words, self.pipeline = store, settings.words, Pipeline(settings)

    def __call__(self, number: int) -> Iterator[int]:
        """Summarize a part and commit it. Yields the number of events in each batch, as it ends."""
        summaries: list[Summary] = []
        failures: list[Rejection] = []
        for batch in self.pipeline.batches(self.store.read_events(number)):
            summaries += self.summarize(batch, number, failures)
            yield len(batch)
        self.store.write_results(number, summaries, failures, dict(self.pipeline.seconds))
        self.pipeline.seconds.clear()

    def summarize(self, events: Sequence[Event], number: int, failures: list[Rejection]) -> list[Summary]:
        """A batch that fails is halved until the event at fault stands alone."""
        try:
            return self.pipeline(events, self.words)
        except Exception as error:
            if len(events) == 1:
                source, reason = str(self.store.part("events", number)), f"the summary failed: {error!r}"
                failures.append(Rejection(source, f"event {events[0].id}", reason, events[0].id))
                return []
        half = len(events) // 2
        return self.summarize(events[:half], number, failures) + self.summarize(events[half:], number, failures)
