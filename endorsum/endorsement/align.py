"""Eq. 12: how well each token of an article matches each synopsis."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Protocol

import torch
from torch import Tensor
from torch.nn.functional import normalize

from endorsum.bart.layers import Encoder
from endorsum.bart.tokenizer import Tokenizer
from endorsum.batching import batches
from endorsum.config import AlignmentSettings
from endorsum.records import Span
from endorsum.text import sentence_spans

# Articles are embedded this many tokens at a time, so that memory does not grow with the event.
TOKENS_AT_ONCE = 16_384
ODD_SPACE = re.compile(r"[^\S ]")


@dataclass(frozen=True)
class Tokenized:
    """A text's sentences, the tokens of each, and every token's place in the text."""

    text: str
    sentences: list[Span]
    tokens: list[list[int]]
    offsets: list[Span]


def tokenize(tokenizer: Tokenizer, text: str) -> Tokenized:
    sentences = sentence_spans(text)
    spaced = ODD_SPACE.sub(" ", text)  # a line break reads as a space, and the offsets hold
    encoded = tokenizer.encode_inside([spaced[start:end] for start, end in sentences])
    offsets = [
        Span(sentence.start + start, sentence.start + end)
        for sentence, (_, spans) in zip(sentences, encoded, strict=True)
        for start, end in spans
    ]
    return Tokenized(text, sentences, [tokens for tokens, _ in encoded], offsets)


class Aligner(Protocol):
    tokenizer: Tokenizer
    delta: float

    def scores(self, articles: Sequence[Tokenized], synopses: Sequence[Tokenized]) -> Iterator[Tensor]:
        """For each article, [tokens, synopses]."""


class HardAligner:
    """A token scores 1 if, in lower case, it occurs in the synopsis."""

    def __init__(self, tokenizer: Tokenizer, settings: AlignmentSettings) -> None:
        self.tokenizer, self.delta = tokenizer, settings.hard_delta

    def scores(self, articles: Sequence[Tokenized], synopses: Sequence[Tokenized]) -> Iterator[Tensor]:
        vocabularies = [set(self.spellings(synopsis)) for synopsis in synopses]
        for article in articles:
            found = [[token in vocabulary for vocabulary in vocabularies] for token in self.spellings(article)]
            yield torch.tensor(found, dtype=torch.float).reshape(len(found), len(synopses))

    @staticmethod
    def spellings(text: Tokenized) -> list[str]:
        return [text.text[start:end].strip().lower() for start, end in text.offsets]


class SoftAligner:
    """A token scores its highest cosine with any token of the synopsis.

    As in BERTScore, the synopsis's start and end tokens are among those.
    """

    def __init__(self, encoder: Encoder, tokenizer: Tokenizer, settings: AlignmentSettings) -> None:
        self.encoder, self.tokenizer, self.settings, self.delta = encoder, tokenizer, settings, settings.delta

    def scores(self, articles: Sequence[Tokenized], synopses: Sequence[Tokenized]) -> Iterator[Tensor]:
        endorsers = [torch.cat(windows) for windows in self.embed(synopses)]
        baseline = self.settings.baseline
        for batch in batches(articles, lambda article: len(article.offsets), TOKENS_AT_ONCE):
            for windows in self.embed(batch):
                tokens = torch.cat([window[1:-1] for window in windows])
                cosines = torch.stack([(tokens @ endorser.T).amax(1) for endorser in endorsers], 1)
                yield (cosines - baseline) / (1 - baseline)

    @torch.inference_mode()
    def embed(self, texts: Sequence[Tokenized]) -> list[list[Tensor]]:
        """Unit vectors for each window of each text, start and end tokens included."""
        windows = [self.windows(text) for text in texts]
        # News repeats itself, so equal windows are embedded once. Equal lengths share an attention call.
        distinct = sorted(dict.fromkeys(chain.from_iterable(windows)), key=len)
        vectors: dict[tuple[int, ...], Tensor] = {}
        for batch in batches(distinct, len, self.encoder.tokens_per_pass):
            states = normalize(self.encoder(batch).float(), dim=1)
            vectors.update(zip(batch, states.split([len(window) for window in batch]), strict=True))
        return [[vectors[window] for window in each] for each in windows]

    def windows(self, text: Tokenized) -> list[tuple[int, ...]]:
        """Whole sentences, one a window or as many as fit. Only a sentence too long for the model is split."""
        room = self.encoder.shape.positions - 2
        pieces = [tokens[start : start + room] for tokens in text.tokens for start in range(0, len(tokens), room)]
        grouped = batches(pieces or [[]], len, room if self.settings.context == "window" else 0)
        return [tuple(self.tokenizer.framed(list(chain.from_iterable(group)))) for group in grouped]
