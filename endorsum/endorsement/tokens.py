"""Texts as the aligner reads them: sentence by sentence, with every token's place."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from endorsum.bart.tokenizer import Tokenizer
from endorsum.english.sentences import sentence_spans
from endorsum.records import Span

ODD_SPACE = re.compile(r"[^\S ]")


@dataclass(frozen=True)
class Tokenized:
    """A text's sentences, the tokens of each, and the span of every token in the text: [tokens, 2]."""

    text: str
    sentences: list[Span]
    tokens: list[list[int]]
    offsets: np.ndarray


def tokenize(tokenizer: Tokenizer, texts: Sequence[str], spans: Sequence[list[Span]] = ()) -> list[Tokenized]:
    """The sentences at `spans`, or all. In one call of the tokenizer, which spreads it over the cores."""
    spans = spans or [sentence_spans(text) for text in texts]
    sentences = [spaced(text[start:end]) for text, own in zip(texts, spans, strict=True) for start, end in own]
    tokens, offsets = tokenizer.encode_inside(sentences, [start for own in spans for start, _ in own])
    remaining, tokenized = iter(tokens), []
    for text, own in zip(texts, spans, strict=True):
        own_tokens = list(islice(remaining, len(own)))
        count = sum(map(len, own_tokens))
        tokenized.append(Tokenized(text, own, own_tokens, offsets[:count]))
        offsets = offsets[count:]
    return tokenized


def spaced(text: str) -> str:
    """A line break reads as a space, and the offsets hold."""
    return text if text.isprintable() else ODD_SPACE.sub(" ", text)
