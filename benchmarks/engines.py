"""bart-large-cnn behind one interface, on our engine and on its peers'. Each takes and returns token ids."""

import os
from collections.abc import Callable
from functools import partial

from benchmarks.data import CACHE
from endorsum.bart.hub import find_model
from endorsum.bart.tokenizer import Tokenizer

MODEL = "facebook/bart-large-cnn"
CORES = len(os.sched_getaffinity(0))

# (sources, fewest tokens, most tokens) -> outputs, all with 4 beams, length penalty 2 and no repeated trigram
Engine = Callable[[list[list[int]], int, int], list[list[int]]]


def ours(precision: str) -> Engine:
    import torch

    from endorsum.bart.beams import Search
    from endorsum.bart.model import Source
    from endorsum.bart.precision import prepare
    from endorsum.bart.search import Request, generate
    from endorsum.bart.weights import load_bart

    model = prepare(load_bart(find_model(MODEL)), torch.device("cpu"), precision)
    return lambda sources, *bounds: generate(model, [Request(Source(each), *bounds) for each in sources], Search())


def transformers(batch: int) -> Engine:
    import torch
    from transformers import BartForConditionalGeneration
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    model = BartForConditionalGeneration.from_pretrained(find_model(MODEL).folder)
    options = {"num_beams": 4, "length_penalty": 2.0, "no_repeat_ngram_size": 3, "early_stopping": True}
    search = partial(model.generate, **options, forced_bos_token_id=0, forced_eos_token_id=2)
    pad = model.config.pad_token_id

    def run(sources: list[list[int]], shortest: int, longest: int) -> list[list[int]]:
        order, outputs = sorted(range(len(sources)), key=lambda index: len(sources[index])), {}
        for first in range(0, len(order), batch):
            indices = order[first : first + batch]
            tokens = torch.nn.utils.rnn.pad_sequence([torch.tensor(sources[at]) for at in indices], True, pad)
            rows = search(tokens, attention_mask=tokens != pad, min_length=shortest, max_length=longest)
            outputs |= {at: row[row != pad].tolist() for at, row in zip(indices, rows, strict=True)}
        return [outputs[index] for index in range(len(sources))]

    return run


def converted() -> str:
    """The model in CTranslate2's format, converted once."""
    files = find_model(MODEL)
    folder = CACHE / f"ctranslate2-{files.revision}"
    if not (folder / "config.json").exists():
        from ctranslate2.converters import TransformersConverter

        TransformersConverter(str(files.folder)).convert(str(folder), force=True)
    return str(folder)


def ctranslate2(precision: str, batch: int, replicas: int = 1) -> Engine:
    from ctranslate2 import Translator

    kind = {"fp32": "float32", "int8": "int8"}[precision]
    model = Translator(converted(), compute_type=kind, inter_threads=replicas, intra_threads=max(1, CORES // replicas))
    vocabulary = Tokenizer(find_model(MODEL)).backend

    def run(sources: list[list[int]], shortest: int, longest: int) -> list[list[int]]:
        results = model.translate_batch(
            [list(map(vocabulary.id_to_token, source)) for source in sources],
            max_batch_size=batch,
            beam_size=4,
            length_penalty=2.0,
            no_repeat_ngram_size=3,
            min_decoding_length=shortest - 1,  # it counts neither the start token nor the end token
            max_decoding_length=longest - 2,
        )
        return [[2, *map(vocabulary.token_to_id, result.hypotheses[0]), 2] for result in results]

    return run
