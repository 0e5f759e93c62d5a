"""Examples a second on a CPU: our step with companion heads, and transformers' Trainer on plain BART.

Both get the same batches, with dropout, label smoothing and clipping at 0.1, and fused Adam. Prints a Markdown table.
"""

import argparse
import os
import tempfile
import time
from itertools import chain
from pathlib import Path
from statistics import mean

import torch
from transformers import (
    AutoTokenizer,
    BartForConditionalGeneration,
    DataCollatorForSeq2Seq,
    Trainer,
    TrainerCallback,
    TrainingArguments,
)

from benchmarks.data import load_events, real_batches
from benchmarks.processes import isolated
from endorsum.bart.cpu.memory import KEEP_FREED_MEMORY
from endorsum.bart.hub import find_model
from endorsum.bart.tokenizer import Tokenizer
from endorsum.configs import load_settings
from endorsum.training.loss import Example, target_tokens
from endorsum.training.optimizers import LoneOptimizer, trainable_model

Batches = list[list[Example]]


def ours(folder: str, batches: Batches, precision: str) -> list[float]:
    """The time at the end of each step."""
    settings, ends = load_settings(overrides={"training.precision": precision}), []
    optimizer = LoneOptimizer(trainable_model(find_model(folder), settings), settings, torch.device("cpu"))
    for batch in batches:
        optimizer.step([batch], 1 / target_tokens(batch), settings.training.learning_rate)
        ends.append(time.perf_counter())
    return ends


def trainer(folder: str, batches: Batches, precision: str) -> list[float]:
    class Clock(TrainerCallback):
        def on_step_end(self, *_, **__):
            ends.append(time.perf_counter())

    ends, model = [], BartForConditionalGeneration.from_pretrained(folder, dropout=0.1)
    rows = [{"input_ids": list(each.source.tokens), "labels": list(each.target[1:])} for each in chain(*batches)]
    with tempfile.TemporaryDirectory() as output:
        arguments = TrainingArguments(
            output,
            per_device_train_batch_size=len(batches[0]),
            train_sampling_strategy="sequential",
            num_train_epochs=1,
            learning_rate=3e-5,
            label_smoothing_factor=0.1,
            max_grad_norm=0.1,
            bf16=precision == "bf16",
            use_cpu=True,
            save_strategy="no",
            disable_tqdm=True,
        )
        collator = DataCollatorForSeq2Seq(AutoTokenizer.from_pretrained(folder), model)
        Trainer(model, arguments, collator, rows, callbacks=[Clock()]).train()
    return ends


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("events", type=Path, help="with references")
    parser.add_argument("--model", default="facebook/bart-large-cnn")
    parser.add_argument("--steps", type=int, default=8)
    parser.add_argument("--precisions", nargs="+", default=["fp32", "bf16"])
    arguments = parser.parse_args()
    files = find_model(arguments.model)
    batches = real_batches(load_events(arguments.events), Tokenizer(files), 4)[: arguments.steps + 1]
    timed = list(chain(*batches[1:]))  # the first step sets up the optimizer
    os.environ.update(KEEP_FREED_MEMORY)  # as `endorsum train` does, and here for Trainer too
    rows = []
    for precision in arguments.precisions:
        ends = (isolated(engine, str(files.folder), batches, precision) for engine in (ours, trainer))
        own, peer = (len(timed) / (each[-1] - each[0]) for each in ends)
        rows.append(f"| {precision} | {own:.3f} | {peer:.3f} | {own / peer:.2f}x |")
    print(f"\n{mean(len(e.source.tokens) for e in timed):.0f} tokens in, {mean(len(e.target) for e in timed):.0f} out")
    print("| precision | ours, examples a second | Trainer | ours is faster by |", "|---" * 4 + "|", *rows, sep="\n")


if __name__ == "__main__":
    main()
