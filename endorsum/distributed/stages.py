"""What a model worker does with a part of events. A plain callable that knows nothing of Ray."""

from collections.abc import Iterator, Sequence

from endorsum.config import Settings
from endorsum.output.store import PartReport, Store
from endorsum.output.tables import endorsement_rows, summary_row
from endorsum.records import Event, Rejection, Summary
from endorsum.staging.spool import Spool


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
        summaries, earlier = Spool(self.store).carried(number)
        writer, carried = self.pipeline.write_synopses, {row["event_id"] for row in summaries}
        writer.known.update({row["synopsis_key"]: row["synopsis"] for row in earlier if row["synopsis_key"]})
        endorsements, failures = [row for row in earlier if row["event_id"] in carried], list[Rejection]()
        stories = {each.event.id: each for each in self.store.read_stories(number) if each.status}
        for batch in self.pipeline.batches(story.event for name, story in stories.items() if name not in carried):
            for summary in self.summarize(batch, number, failures):
                summaries.append(summary_row(summary, stories[summary.event_id].status))
                endorsements += endorsement_rows(summary)
            yield len(batch)
        report = PartReport({"synopses": writer.written}, dict(self.pipeline.seconds))
        self.store.write_results(number, summaries, endorsements, failures, report)
        self.pipeline.seconds.clear()
        writer.written = 0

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
