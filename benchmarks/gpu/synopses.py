"""Synopses at the paper's settings in bf16, beside transformers and CTranslate2. Prints a Markdown table."""

import argparse
import gc
import time
from pathlib import Path
from statistics import mean
from typing import Any

import torch

from benchmarks import engines
from benchmarks.data import paper_sources
from benchmarks.gpu.recording import Recording
from benchmarks.gpu.roofline import Roofline
from endorsum.bart.decoder import Request
from endorsum.bart.hub import find_model
from endorsum.bart.tokenizer import Tokenizer
from endorsum.bart.weights import load_bart

SETUPS: dict[str, tuple[str, list[dict[str, Any]]]] = {
    "ours": ("ours", [{}]),
    "transformers": ("transformers", [{"batch": size} for size in (64, 128, 256)]),
    "CTranslate2": ("ctranslate2", [{"batch": 64}, {"batch": 128}, {"batch": 64, "replicas": 2}]),
    "compiled": ("transformers", [{"batch": 64, "compiled": True}]),
}


def recorded_requests(recording: Recording, model: str) -> list[Request]:
    """Each output is as long as the article's recorded synopsis."""
    tokenizer, synopses = Tokenizer(find_model(model)), recording.synopses
    lengths = [len(encoding) + 3 for encoding in tokenizer.encode(list(synopses.values()))]
    return [Request(source, n, n) for source, n in zip(paper_sources(tokenizer, list(synopses)), lengths, strict=True)]


def measure(engine: str, options: dict[str, Any], requests: list[Request]) -> tuple[float, float]:
    """Articles a second, and tokens an output."""
    gc.collect()
    torch.cuda.empty_cache()
    run = getattr(engines, engine)("bf16", **options)
    run(sorted(requests, key=lambda request: -request.max_length)[:: len(requests) // 24])  # warm up
    start = time.perf_counter()
    outputs = run(requests)
    return len(requests) / (time.perf_counter() - start), mean(map(len, outputs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", type=Path)
    parser.add_argument("--peers", nargs="*", choices=list(SETUPS)[1:], default=list(SETUPS)[1:])
    arguments = parser.parse_args()
    recording, roofline = Recording.load(arguments.recording), Roofline.measure()
    model = recording.random_bart()
    requests = recorded_requests(recording, model)
    lengths = [(len(request.source.tokens), request.max_length) for request in requests]
    ceiling = len(requests) / roofline.search(load_bart(find_model(model)).shape, lengths, beams=4)
    print(f"{torch.cuda.get_device_name()}: {roofline.flops / 1e12:.0f} TFLOP/s, {roofline.bytes / 1e12:.2f} TB/s")
    print(f"{len(requests)} articles of {mean(n for n, _ in lengths):.0f} tokens; at most {ceiling:.0f} a second\n")
    print("| engine | set-up | articles a second | tokens out | ours is faster by |\n|---|---|---|---|---|")
    ours = None
    for engine, setups in (SETUPS[name] for name in ("ours", *arguments.peers)):
        for options in setups:
            setup = ", ".join(f"{key} {value}" for key, value in options.items())
            try:
                rate, tokens = measure(engine, options | {"model": model}, requests)
            except (RuntimeError, ImportError) as error:
                print(f"| {engine} | {setup} | did not run: {str(error)[:200]!r} | | |", flush=True)
                continue
            ours = ours or rate
            print(f"| {engine} | {setup} | {rate:.1f} | {tokens:.1f} | {ours / rate:.2f}x |", flush=True)


if __name__ == "__main__":
    main()
