"""The bare training step: ours with companion heads, and transformers' on plain BART. Prints a Markdown table.

Both keep fp32 weights, compute in bf16, and use dropout, label smoothing and clipping at 0.1, and fused Adam.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from statistics import mean

import torch
from torch.nn.functional import cross_entropy
from transformers import BartForConditionalGeneration

from benchmarks.data import load_events, real_batches
from benchmarks.gpu.recording import Recording
from endorsum.bart.hub import find_model
from endorsum.bart.tokenizer import Tokenizer
from endorsum.bart.weights import load_bart
from endorsum.training.gradients import Gradients
from endorsum.training.loss import NO_LABEL, Example
from endorsum.training.optimizers import set_dropout

Passes = tuple[torch.nn.Module, Callable[[list[Example]], object]]


def ours(folder: str) -> Passes:
    model = load_bart(find_model(folder))
    model.separate_projections((0.8, 0.1, 0.1))
    set_dropout(model, 0.1)
    return model.cuda(), Gradients(model, label_smoothing=0.1, bf16=True)


def transformers(folder: str) -> Passes:
    model = BartForConditionalGeneration.from_pretrained(folder, dropout=0.1).cuda().train()

    def padded(rows: list, value: int) -> torch.Tensor:
        tensor = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), True, value)
        return tensor.pin_memory().cuda(non_blocking=True)

    def passes(examples: list[Example]) -> None:
        tokens, labels = (
            padded([e.source.tokens for e in examples], 1),
            padded([e.target[1:] for e in examples], NO_LABEL),
        )
        with torch.autocast("cuda", torch.bfloat16):
            logits = model(tokens, tokens != 1, padded([e.target[:-1] for e in examples], 1), use_cache=False).logits
        cross_entropy(logits.flatten(0, 1).float(), labels.flatten(), label_smoothing=0.1).backward()

    return model, passes


def seconds_per_step(model: torch.nn.Module, passes: Callable, batches: list[list[Example]]) -> float:
    """In the second epoch, when every shape has been seen."""
    parameters = list(model.parameters())
    optimizer = torch.optim.AdamW(parameters, 3e-5, fused=True)
    for _ in range(2):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for batch in batches:
            passes(batch)
            torch.nn.utils.clip_grad_norm_(parameters, 0.1)
            optimizer.step()
            passes.zero() if isinstance(passes, Gradients) else optimizer.zero_grad()
        torch.cuda.synchronize()
    return (time.perf_counter() - start) / len(batches)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", type=Path)
    parser.add_argument("events", type=Path, help="with references")
    parser.add_argument("--batches", type=int, nargs="+", default=[4, 32])
    parser.add_argument("--steps", type=int, default=60)
    arguments = parser.parse_args()
    folder, events = Recording.load(arguments.recording).random_bart(), load_events(arguments.events)
    print(
        "| batch | tokens in | tokens out | ours, ms a step | transformers | ours is faster by |\n" + "|---" * 6 + "|"
    )
    for size in arguments.batches:
        batches = real_batches(events, Tokenizer(find_model(folder)), size)[: arguments.steps]
        examples = [example for batch in batches for example in batch]
        lengths = f"{mean(len(e.source.tokens) for e in examples):.0f} | {mean(len(e.target) for e in examples):.0f}"
        own, peer = (seconds_per_step(*engine(folder), batches) for engine in (ours, transformers))
        print(f"| {size} | {lengths} | {own * 1e3:.1f} | {peer * 1e3:.1f} | {peer / own:.2f}x |", flush=True)


if __name__ == "__main__":
    main()
