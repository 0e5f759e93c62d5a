"""A BART behind one interface, on our engine and on its peers'. bf16 runs on the GPU, and the rest on the CPU."""

import os
from collections.abc import Callable
from functools import partial
from statistics import mean

import torch

from benchmarks.data import CACHE
from endorsum.bart.beams import Search
from endorsum.bart.decoder import Request
from endorsum.bart.hub import find_model
from endorsum.bart.precision import prepare
from endorsum.bart.search import generate
from endorsum.bart.tokenizer import Tokenizer
from endorsum.bart.weights import load_bart

MODEL = "facebook/bart-large-cnn"
CORES = len(os.sched_getaffinity(0))

# All search with 4 beams, length penalty 2 and no repeated trigram.
Engine = Callable[[list[Request]], list[list[int]]]


def device_for(precision: str) -> str:
    return "cuda" if precision == "bf16" else "cpu"


def ours(precision: str, model: str = MODEL) -> Engine:
    bart = prepare(load_bart(find_model(model)), torch.device(device_for(precision)), precision)
    return partial(generate, bart, search=Search())


def transformers(precision: str, batch: int, compiled: bool = False, model: str = MODEL) -> Engine:
    from transformers import BartForConditionalGeneration
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    kind = torch.bfloat16 if precision == "bf16" else torch.float32
    bart = BartForConditionalGeneration.from_pretrained(find_model(model).folder, dtype=kind).to(device_for(precision))
    options = {"num_beams": 4, "length_penalty": 2.0, "no_repeat_ngram_size": 3, "early_stopping": True}
    options |= {"cache_implementation": "static"} if compiled else {}  # which makes it compile its step
    search, pad = (
        partial(bart.generate, **options, forced_bos_token_id=0, forced_eos_token_id=2),
        bart.config.pad_token_id,
    )

    def run_batch(requests: list[Request], longest: int) -> list[list[int]]:
        # Every other shape would be compiled anew.
        filled = requests + requests[-1:] * (batch - len(requests)) * compiled
        width = bart.config.max_position_embeddings if compiled else max(len(each.source.tokens) for each in filled)
        rows = [[*each.source.tokens, *[pad] * (width - len(each.source.tokens))] for each in filled]
        tokens = torch.tensor(rows, device=bart.device)
        bounds = {(each.min_length, each.max_length) for each in filled}
        rules = {"min_length": min(bounds)[0], "max_length": longest}
        rules |= {"logits_processor": [own_lengths(filled, bart.device)]} if len(bounds) > 1 else {}
        return [row[row != pad].tolist() for row in search(tokens, attention_mask=tokens != pad, **rules).cpu()]

    def run(requests: list[Request]) -> list[list[int]]:
        order, outputs = sorted(range(len(requests)), key=lambda index: len(requests[index].source.tokens)), {}
        longest = max(request.max_length for request in requests)
        for first in range(0, len(order), batch):
            indices = order[first : first + batch]
            outputs |= zip(indices, run_batch([requests[at] for at in indices], longest), strict=False)
        return [outputs[index] for index in range(len(requests))]

    return run


def own_lengths(requests: list[Request], device: torch.device) -> Callable[..., torch.Tensor]:
    """transformers has one pair of bounds for a batch. This ends each row at its request's longest."""
    lengths = torch.tensor([request.max_length for request in requests], device=device).repeat_interleave(4)

    def process(tokens: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        scores[:, 2] = torch.where(tokens.shape[1] + 1 >= lengths, 1e3, -torch.inf)
        return scores

    return process


def converted(model: str = MODEL) -> str:
    """The model in CTranslate2's format, converted once."""
    files = find_model(model)
    folder = CACHE / f"ctranslate2-{files.revision}"
    if not (folder / "config.json").exists():
        from ctranslate2.converters import TransformersConverter

        TransformersConverter(str(files.folder)).convert(str(folder), force=True)
    return str(folder)


def ctranslate2(precision: str, batch: int, replicas: int = 1, model: str = MODEL) -> Engine:
    from ctranslate2 import Translator

    kind = {"fp32": "float32", "int8": "int8", "bf16": "bfloat16"}[precision]
    threads = {"inter_threads": replicas, "intra_threads": max(1, CORES // replicas)}
    bart = Translator(converted(model), device_for(precision), compute_type=kind, **threads)
    vocabulary = Tokenizer(find_model(model)).backend

    def run(requests: list[Request]) -> list[list[int]]:
        # It has one pair of bounds for a call, which count neither the start token nor the end token.
        results = bart.translate_batch(
            [list(map(vocabulary.id_to_token, request.source.tokens)) for request in requests],
            max_batch_size=batch,
            beam_size=4,
            length_penalty=2.0,
            no_repeat_ngram_size=3,
            min_decoding_length=round(mean(min(each.min_length - 1, each.max_length - 2) for each in requests)),
            max_decoding_length=round(mean(each.max_length - 2 for each in requests)),
        )
        return [[2, *map(vocabulary.token_to_id, result.hypotheses[0]), 2] for result in results]

    return run
