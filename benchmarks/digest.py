"""The digest of a large night: the time to write it, and to open and search it in Chromium."""

import argparse
import random
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import sync_playwright

from endorsum.config import DigestSettings
from endorsum.digest.site import write_site
from endorsum.output.claims import owner_of
from endorsum.output.store import Store

PART_EVENTS = 500


@contextmanager
def timed(what: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"{what}: {time.perf_counter() - start:.2f} s")


def enlarge(small: Store, large: Store, events: int) -> None:
    """The first part's events again and again, under other ids. Only the first part gets its articles."""
    rng, stories = random.Random(0), {story.event.id: story for story in small.read_stories(0)}
    summaries, endorsements = list(small.rows("summaries", 0)), list(small.rows("endorsements", 0))
    for part in range(events // PART_EVENTS):
        drawn = {f"{part}-{number}": rng.choice(summaries) for number in range(PART_EVENTS)}
        olds = {name: row["event_id"] for name, row in drawn.items() if part == 0}
        large.write_stories(
            part, [replace(stories[old], event=replace(stories[old].event, id=new)) for new, old in olds.items()]
        )
        large.write_results(
            part,
            [row | {"event_id": name, "headline": f"{row['headline']} {name}"} for name, row in drawn.items()],
            [row | {"event_id": new} for new, old in olds.items() for row in endorsements if row["event_id"] == old],
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="of any finished run")
    parser.add_argument("--events", type=int, default=20_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        store = Store(Path(folder), "0" * 16)
        store.claim(overwrite=False)
        enlarge(Store(arguments.output, owner_of(arguments.output)), store, arguments.events)
        for what, part in ((f"writing {PART_EVENTS} events' pages", 0), ("writing the lists", None)):
            with timed(what):
                list(write_site(store, DigestSettings(), part))
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )
        page = browser.new_page()
        with timed("opening the front page"):
            page.goto(Path(folder, "digest", "index.html").as_uri())
        for what, words in (("the first search", "1-499"), ("the next", "the")):
            before = page.get_by_role("status").text_content()
            with timed(what):
                page.get_by_role("searchbox").fill(words)
                page.wait_for_function("before => found.textContent !== before", arg=before)


if __name__ == "__main__":
    main()
