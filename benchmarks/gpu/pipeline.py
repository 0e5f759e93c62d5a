"""`default` from text to summary at 100 words, as model workers on one GPU run it. Prints a Markdown table."""

import argparse
import multiprocessing
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, cycle, islice
from pathlib import Path
from statistics import mean
from threading import Barrier
from unittest.mock import patch

import torch

from benchmarks.engines import CORES
from benchmarks.gpu.recording import Recording
from benchmarks.gpu.roofline import Roofline
from endorsum.bart.hub import find_model
from endorsum.bart.search import generate
from endorsum.bart.weights import load_bart
from endorsum.config import Settings
from endorsum.configs import load_settings
from endorsum.distributed.process import dedicate_process
from endorsum.english.story import story_sentences
from endorsum.summary import abstractor, synopses
from endorsum.summary.pipeline import Pipeline
from endorsum.text import digest, single_spaced

WORDS = 100
STAGES = ("synopses", "endorsement", "abstractor", "composition")
Lengths = dict[str, list[tuple[int, int]]]
Round = tuple[int, ...]  # workers, events


@dataclass(frozen=True)
class Timing:
    articles: int
    seconds: float
    stages: dict[str, float]
    lengths: Lengths


@contextmanager
def replaying(recording: Recording, pipeline: Pipeline) -> Iterator[Lengths]:
    """The searches run, but the next stage gets recorded text. Yields each search's source and output lengths.

    A synopsis runs as long as the recorded one, and a summary to its limit, which is the most that it could.
    """
    tokenizer, room = pipeline.models.synopsis.tokenizer, pipeline.settings.synopsis.source_tokens - 2

    def tokens(texts: list[str]) -> list[list[int]]:
        return [encoding.ids for encoding in tokenizer.encode(texts)]

    stories = {
        single_spaced(" ".join(article.text[start:end] for start, end in spans)): recording.synopses[article.text]
        for event in recording.events
        for article, spans in zip(event.articles, story_sentences(event.articles), strict=True)
        if spans
    }
    openings = (tuple(each[:room]) for each in tokens(list(stories)))
    recorded = dict(zip(openings, tokens(list(stories.values())), strict=True))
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
        return [[summary] for summary in islice(summaries, len(requests))]

    with (
        patch.object(synopses, "generate", write_synopses),
        patch.object(abstractor, "generate_beams", write_summaries),
        # The recorded events repeat, and no synopsis may be remembered.
        patch.object(synopses, "digest", lambda *values: digest(next(serial), *values)),
    ):
        yield lengths


def time_share(recording: Recording, pipeline: Pipeline, events: int, start_together: Callable[[], object]) -> Timing:
    given = list(islice(cycle(recording.events), events))
    pipeline.seconds.clear()
    pipeline.write_synopses.known.clear()
    with replaying(recording, pipeline) as lengths:
        start_together()
        start = time.perf_counter()
        for batch in pipeline.batches(given):
            pipeline(batch, WORDS)
        seconds = time.perf_counter() - start
    return Timing(sum(len(event.articles) for event in given), seconds, dict(pipeline.seconds), dict(lengths))


def work(number: int, folder: Path, rounds: list[Round], barrier: Barrier) -> list[Timing | None]:
    """Worker `number`'s part in each round."""
    recording, timings = Recording.load(folder), []
    models = dict.fromkeys(("synopsis.model", "abstractor.model"), recording.random_bart())
    models["check.model"] = None  # the recording holds no entailment model
    pipeline = Pipeline(load_settings("default", models | {"alignment.model": str(folder / "aligner")}))
    time_share(recording, pipeline, 20, lambda: None)  # compile the kernels
    for workers, events in rounds:
        torch.cuda.empty_cache()
        dedicate_process(max(1, CORES // workers), 1 / workers)
        if number < workers:
            timings.append(time_share(recording, pipeline, events // workers, barrier.wait))
        else:
            barrier.wait()
            timings.append(None)
        barrier.wait()
    return timings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", type=Path)
    default = ["1x1", "1x100", "1x744", "4x1600", "8x2400"]
    parser.add_argument("--rounds", nargs="+", default=default, metavar="WORKERSxEVENTS")
    arguments = parser.parse_args()
    rounds = [tuple(map(int, each.split("x"))) for each in arguments.rounds]
    shape, roofline = load_bart(find_model(Recording.load(arguments.recording).random_bart())).shape, Roofline.measure()
    torch.cuda.empty_cache()
    most, context = max(rounds)[0], multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(most, context) as pool:
        barrier = manager.Barrier(most, timeout=120)
        results = list(pool.map(partial(work, folder=arguments.recording, rounds=rounds, barrier=barrier), range(most)))

    print(f"{torch.cuda.get_device_name()}, {CORES} cores. A stage's seconds are a worker's mean.\n")
    print(f"| workers | articles | seconds | articles a second | {' | '.join(STAGES)} | roofline of the searches |")
    print("|---" * (5 + len(STAGES)) + "|")
    for (workers, _), timings in zip(rounds, zip(*results, strict=True), strict=True):
        timings = timings[:workers]
        articles, seconds = sum(each.articles for each in timings), max(each.seconds for each in timings)
        least = [
            sum(roofline.search(shape, each.lengths[stage], getattr(Settings(), section).beams) for each in timings)
            for stage, section in (("synopses", "synopsis"), ("abstractor", "abstractor"))
        ]
        cells = [workers, articles, f"{seconds:.2f}", f"{articles / seconds:.0f}"]
        cells += [f"{mean(each.stages[stage] for each in timings):.2f}" for stage in STAGES]
        print(f"| {' | '.join(map(str, cells))} | {least[0]:.2f} + {least[1]:.2f} |")


if __name__ == "__main__":
    main()
