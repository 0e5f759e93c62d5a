"""Eq. 12: how well each token of an article matches each synopsis."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import Protocol

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from endorsum.bart.layers import Encoder
from endorsum.bart.packing import ranges, to_device
from endorsum.bart.tokenizer import Tokenizer
from endorsum.batching import batches
from endorsum.config import AlignmentSettings
from endorsum.endorsement.segments import CELLS_AT_ONCE
from endorsum.endorsement.tokens import Tokenized

Window = tuple[int, ...]


@dataclass(frozen=True)
class Pairing:
    """Articles of one event, and the synopses that they are scored against."""

    articles: Sequence[Tokenized]
    synopses: Sequence[Tokenized]


class Aligner(Protocol):
    tokenizer: Tokenizer
    delta: float
    device: torch.device

    def scores(self, pairings: Sequence[Pairing]) -> list[Tensor]:
        """For each pairing, [tokens of its articles, synopses]."""


class HardAligner:
    """A token scores 1 if, in lower case, it occurs in the synopsis."""

    device = torch.device("cpu")

    def __init__(self, tokenizer: Tokenizer, settings: AlignmentSettings) -> None:
        self.tokenizer, self.delta = tokenizer, settings.hard_delta

    def scores(self, pairings: Sequence[Pairing]) -> list[Tensor]:
        return [self.matches(pairing) for pairing in pairings]

    def matches(self, pairing: Pairing) -> Tensor:
        tokens = [token for article in pairing.articles for token in self.spellings(article)]
        vocabularies = (set(self.spellings(synopsis)) for synopsis in pairing.synopses)
        return torch.tensor([[token in each for token in tokens] for each in vocabularies], dtype=torch.float).T

    @staticmethod
    def spellings(text: Tokenized) -> list[str]:
        return [text.text[start:end].strip().lower() for start, end in text.offsets.tolist()]


class SoftAligner:
    """A token scores its highest cosine with any token of the synopsis.

    As in BERTScore, the synopsis's start and end tokens are among those.
    """

    def __init__(self, encoder: Encoder, tokenizer: Tokenizer, settings: AlignmentSettings) -> None:
        self.encoder, self.tokenizer, self.settings, self.delta = encoder, tokenizer, settings, settings.delta
        self.device = encoder.device

    @torch.inference_mode()
    def scores(self, pairings: Sequence[Pairing]) -> list[Tensor]:
        # Per pairing, the windows of all its articles, then those of each synopsis.
        groups = [
            [
                [window for text in pairing.articles for window in self.windows(text)],
                *map(self.windows, pairing.synopses),
            ]
            for pairing in pairings
        ]
        vectors, starts = self.embed([window for group in groups for windows in group for window in windows])

        def rows(windows: Sequence[Window], trim: int) -> np.ndarray:
            return ranges([starts[window] + trim for window in windows], [len(window) - 2 * trim for window in windows])

        scores = []
        for articles, *synopses in groups:
            endorsers = [rows(windows, trim=0) for windows in synopses]
            longest = max(map(len, endorsers))
            repeated = np.stack([each[np.arange(longest) % len(each)] for each in endorsers])  # the maximum stays
            cosines = best_cosines(*(vectors[to_device(each, self.device)] for each in (rows(articles, 1), repeated)))
            scores.append((cosines - self.settings.baseline) / (1 - self.settings.baseline))
        return scores

    def embed(self, windows: Sequence[Window]) -> tuple[Tensor, dict[Window, int]]:
        """Unit vectors for the tokens of all windows, and the row at which each window starts."""
        # News repeats itself, so equal windows are embedded once. Equal lengths share an attention call.
        distinct = sorted(dict.fromkeys(windows), key=len)
        states = torch.cat([self.encoder(batch) for batch in batches(distinct, len, self.encoder.tokens_per_pass)])
        starts = accumulate(map(len, distinct), initial=0)
        return normalize(states.float(), dim=1), dict(zip(distinct, starts, strict=False))

    def windows(self, text: Tokenized) -> list[Window]:
        """Whole sentences, one a window or as many as fit. Only a sentence too long for the model is split."""
        room = self.encoder.shape.positions - 2
        pieces = [tokens[start : start + room] for tokens in text.tokens for start in range(0, len(tokens), room)]
        if self.settings.context == "window":
            pieces = [list(chain.from_iterable(group)) for group in batches(pieces, len, room)]
        return [tuple(self.tokenizer.framed(piece)) for piece in pieces or [[]]]


def best_cosines(tokens: Tensor, synopses: Tensor) -> Tensor:
    """Unit vectors [tokens, width] and [synopses, their tokens, width] -> [tokens, synopses]."""
    columns = synopses.flatten(0, 1).T
    blocks = tokens.split(max(1, CELLS_AT_ONCE[tokens.device.type] // columns.shape[1]))
    return torch.cat([(block @ columns).unflatten(1, synopses.shape[:2]).amax(2) for block in blocks])
