"""`default` from text to summary at 100 words, as one model worker runs it. Prints a Markdown table."""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count, cycle, islice
from pathlib import Path
from unittest.mock import patch

from benchmarks.gpu.recording import Recording
from benchmarks.gpu.roofline import Roofline
from endorsum.bart.search import generate
from endorsum.configs import load_settings, parse_assignments
from endorsum.summary import abstractor, synopses
from endorsum.summary.pipeline import Pipeline
from endorsum.text import digest, single_spaced

WORDS = 100
Lengths = dict[str, list[tuple[int, int]]]


@contextmanager
def replaying(recording: Recording, pipeline: Pipeline) -> Iterator[Lengths]:
    """The searches run, but the next stage gets recorded text. Yields each search's source and output lengths.

    A synopsis runs as long as the recorded one, and a summary to its limit, which is the most that it could.
    """
    tokenizer, room = pipeline.models.synopsis.tokenizer, pipeline.settings.synopsis.source_tokens - 2

    def tokens(texts: list[str]) -> list[list[int]]:
        return [encoding.ids for encoding in tokenizer.encode(texts)]

    openings = (tuple(each[:room]) for each in tokens(list(map(single_spaced, recording.synopses))))
    recorded = dict(zip(openings, tokens(list(recording.synopses.values())), strict=True))
    summaries, serial, lengths = cycle(tokens(recording.summaries)), count(), defaultdict(list)

    def search(stage, model, requests, sizes, *rest):
        exact = [replace(each, min_length=n, max_length=n) for each, n in zip(requests, sizes, strict=True)]
        outputs = generate(model, exact, *rest)
        lengths[stage] += [(len(each.source.tokens), len(out)) for each, out in zip(requests, outputs, strict=True)]

    def write_synopses(model, requests, *rest):
        texts = [recorded[tuple(request.source.tokens[1:-1])] for request in requests]
        search("synopses", model, requests, [len(text) + 3 for text in texts], *rest)
        return texts

    def write_summaries(model, requests, *rest):
        search("abstractor", model, requests, [request.max_length for request in requests], *rest)
        return list(islice(summaries, len(requests)))

    with (
        patch.object(synopses, "generate", write_synopses),
        patch.object(abstractor, "generate", write_summaries),
        # The recorded events repeat, and no synopsis may be remembered.
        patch.object(synopses, "digest", lambda *values: digest(next(serial), *values)),
    ):
        yield lengths


def load_pipeline(recording: Recording, assignments: list[str]) -> Pipeline:
    models = dict.fromkeys(("synopsis.model", "abstractor.model"), recording.random_bart())
    models["alignment.model"] = str(recording.folder / "aligner")
    return Pipeline(load_settings("default", models | parse_assignments(assignments)))


def measure(recording: Recording, pipeline: Pipeline, roofline: Roofline, events: int) -> None:
    given = list(islice(cycle(recording.events), events))
    articles = sum(len(event.articles) for event in given)
    pipeline.seconds.clear()
    with replaying(recording, pipeline) as lengths:
        start = time.perf_counter()
        for batch in pipeline.batches(given):
            pipeline(batch, WORDS)
        seconds = time.perf_counter() - start
    cells = [str(events), str(articles), f"{seconds:.2f}", f"{articles / seconds:.0f}"]
    for stage, beams in (
        ("synopses", pipeline.settings.synopsis.beams),
        ("abstractor", pipeline.settings.abstractor.beams),
    ):
        least, spent = (
            roofline.search(pipeline.models.synopsis.model.shape, lengths[stage], beams),
            pipeline.seconds[stage],
        )
        cells.append(f"{spent:.2f} ({least / spent:.0%})")
    print(f"| {' | '.join(cells)} | {pipeline.seconds['endorsement']:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", type=Path)
    parser.add_argument("--events", type=int, nargs="+", default=[1, 10, 100, 744, 2000])
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    arguments = parser.parse_args()
    recording, roofline = Recording.load(arguments.recording), Roofline.measure()
    pipeline = load_pipeline(recording, arguments.set)
    with replaying(recording, pipeline):
        pipeline(recording.events[-2:], WORDS)  # compile the kernels
    print("| events | articles | seconds | articles a second | synopses, s (of roofline) | abstractor | endorsement |")
    print("|---|---|---|---|---|---|---|")
    for events in arguments.events:
        measure(recording, pipeline, roofline, events)


if __name__ == "__main__":
    main()
