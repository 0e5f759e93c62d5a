"""What a run shows: its progress on standard error, and its report on standard output."""

import re
from contextlib import ExitStack
from heapq import nlargest
from itertools import islice
from operator import itemgetter
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TimeElapsedColumn

if TYPE_CHECKING:
    from endorsum.distributed.job import Outcome
    from endorsum.distributed.training import TrainingOutcome

SHOWN = 3
LOG_LINES_PER_STAGE = 20
CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class ProgressDisplay(ExitStack):
    """A live bar on a terminal. In a log, a line at every twentieth of a stage."""

    def __init__(self) -> None:
        super().__init__()
        self.console = Console(stderr=True, markup=False, highlight=False)
        columns = (SpinnerColumn(), "{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
        self.bar = Progress(*columns, "{task.fields[note]}", console=self.console, transient=True, refresh_per_second=4)
        self.task = self.bar.add_task("", note="")
        if self.console.is_terminal:
            self.enter_context(self.bar)

    def begin(self, stage: str, total: int | None = None, done: int = 0) -> None:
        self.bar.remove_task(self.task)
        self.task = self.bar.add_task(stage, total=total, completed=done, note="")
        self.log()

    def advance(self, steps: int, note: str = "") -> None:
        task = self.bar.tasks[0]
        before = task.percentage * LOG_LINES_PER_STAGE // 100
        self.bar.update(self.task, advance=steps, note=note)
        if task.percentage * LOG_LINES_PER_STAGE // 100 > before:
            self.log()

    def log(self) -> None:
        task = self.bar.tasks[0]
        if not self.console.is_terminal:
            count = f": {task.completed}/{task.total}" if task.total else ""
            self.console.print(f"{task.description}{count} {task.fields['note']}".rstrip(), soft_wrap=True)


def harmless(line: str) -> str:
    """Article text must not be able to steer the terminal."""
    return CONTROL_CHARACTERS.sub(" ", line)


def say(text: str = "", style: str = "") -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    shown = harmless(text).encode(console.encoding, "replace").decode(console.encoding)
    console.print(shown, style=style, soft_wrap=not console.is_terminal)


def print_training_report(outcome: "TrainingOutcome", seconds: float) -> None:
    state, (training, validation) = outcome.state, outcome.examples
    say(f"Trained {state.step} of {state.steps} steps on {training} examples in {seconds:.0f} s.")
    first, best = state.validations[0][1], state.best
    say(
        f"Loss on {validation} validation examples: {first:.3f} before, {best[1]:.3f} at step {best[0]}, which is kept."
    )
    if outcome.rejections:
        say(f"Rejected records: {len(outcome.rejections)}. See {outcome.folder.rejected}")
        for rejection in outcome.rejections[:SHOWN]:
            say(f"  {rejection}")
    say(f"Model: {outcome.folder.root}")


def print_report(outcome: "Outcome", seconds: float) -> None:
    counts, store = outcome.counts, outcome.store
    news = (row for row in store.summaries() if row["status"] != "unchanged")
    for row in nlargest(SHOWN, news, key=itemgetter("sources")):
        say(f"{row['headline']} ({row['event_id']})" if row["headline"] else row["event_id"], "bold")
        say(row["summary"])
        say()
    summarizes = "summaries" in counts
    done = f"Summarized {counts['summaries']} of" if summarizes else "Stored"
    say(f"{done} {counts['events']} events ({counts['articles']} articles) in {seconds:.0f} s.")
    if counts["updated"] or counts["unchanged"]:
        say(f"New: {counts['new']}. Updated: {counts['updated']}. Unchanged: {counts['unchanged']}.")
    if counts["too_few_sources"]:
        say(f"Events with too few independent sources for a summary: {counts['too_few_sources']}.")
    if outcome.resumed_events:
        say(f"Already done by an earlier run: {outcome.resumed_events}.")
    if counts["rejected"] or counts.get("failed"):
        failed = f" Failed events: {counts['failed']}." if summarizes else ""
        say(f"Rejected records: {counts['rejected']}.{failed} See {store.root / 'rejected'}")
        for rejection in islice(store.rejections(), SHOWN):
            say(f"  {rejection}")
    if summarizes:
        say(f"Summaries: {store.root / 'summaries'}")
        say(f"Digest: {store.root / 'digest' / 'index.html'}")
    else:
        say(f"Events: {store.root / 'events'}")
