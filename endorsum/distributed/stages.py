"""What a model worker does with a part of events. A plain callable that knows nothing of Ray."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from endorsum.config import Settings
from endorsum.distributed.deaths import Deaths
from endorsum.english.story import Boilerplate, find_boilerplate
from endorsum.errors import ClusterError
from endorsum.output.store import PartReport, Store
from endorsum.output.tables import endorsement_rows, summary_row
from endorsum.records import Article, Event, Rejection, Summary
from endorsum.staging.spool import Spool

if TYPE_CHECKING:
    from endorsum.summary.pipeline import Pipeline

# Long and varied enough for every model to run.
TEST_EVENT = Event(
    [Article(" ".join(f"Ship A{n} left pier B{n} for port C{n} at dawn." for n in range(60)), "1")], "test"
)


@dataclass
class ModelWorker:
    """All model stages on one device, so that weights load once and embeddings never leave it."""

    store: Store
    settings: Settings
    threads: int
    gpu_share: float = 0.0
    run: int = 0
    name: str | None = None

    @cached_property
    def pipeline(self) -> "Pipeline":
        # Imported here so that the driver and the reading tasks never load torch.
        from endorsum.distributed.process import dedicate_process
        from endorsum.summary.pipeline import Pipeline

        dedicate_process(self.threads, self.gpu_share)
        runtime = self.settings.runtime if self.gpu_share else replace(self.settings.runtime, device="cpu")
        return Pipeline(replace(self.settings, runtime=runtime))

    def __call__(self, number: int) -> Iterator[int]:
        """Summarize a part and commit it. Yields the number of events in each batch, alike in every try."""
        spool = Spool(self.store)
        (deaths := Deaths(spool, self.run, number)).take_on([])
        if deaths.are_suspicious:
            self.check_health()
        summaries, earlier = spool.carried(number)
        writer, carried = self.pipeline.write_synopses, {row["event_id"] for row in summaries}
        writer.known.update({row["synopsis_key"]: row["synopsis"] for row in earlier if row["synopsis_key"]})
        endorsements, failures = [row for row in earlier if row["event_id"] in carried], list[Rejection]()
        stories = {each.event.id: each for each in self.store.read_stories(number) if each.status}
        boilerplate = find_boilerplate(story.event for story in stories.values())
        for batch in self.pipeline.batches(story.event for name, story in stories.items() if name not in carried):
            outcomes: dict[str, Summary | str] = {}
            for group in deaths.groups(batch):
                deaths.take_on(group)
                outcomes |= self.summarize(group, boilerplate)
            for event in batch:
                if isinstance(outcome := outcomes.get(event.id, "it kills its worker"), Summary):
                    summaries.append(summary_row(outcome, stories[event.id].status))
                    endorsements += endorsement_rows(outcome)
                else:
                    source = str(self.store.part("events", number))
                    failures.append(Rejection(source, f"event {event.id}", f"the summary failed: {outcome}", event.id))
            yield len(batch)
        if failures:
            self.check_health()
        report = PartReport({"synopses": writer.written}, dict(self.pipeline.seconds), self.name)
        self.store.write_results(number, summaries, endorsements, failures, report)
        self.pipeline.seconds.clear()
        writer.written = 0

    def check_health(self) -> None:
        """A fault of the worker's own must not be stored as the events'."""
        written = self.pipeline.write_synopses.written
        if isinstance(outcome := self.summarize([TEST_EVENT])[TEST_EVENT.id], str):
            raise ClusterError(f"the worker on {self.name} fails on any event: {outcome}. The same command resumes")
        self.pipeline.write_synopses.written = written

    def summarize(self, events: Sequence[Event], boilerplate: Boilerplate = ()) -> dict[str, Summary | str]:
        """Each event's summary, or why it has none. A batch that fails is halved until the fault stands alone."""
        from endorsum.distributed.process import end_if_device_failed

        try:
            return {summary.event_id: summary for summary in self.pipeline(events, self.settings.words, boilerplate)}
        except Exception as error:
            end_if_device_failed(error)
            if len(events) == 1:
                return {events[0].id: repr(error)}
        half = len(events) // 2
        return self.summarize(events[:half], boilerplate) | self.summarize(events[half:], boilerplate)
