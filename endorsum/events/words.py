"""A hash for each word of a text, without a Python object for each: a night has hundreds of millions."""

from dataclasses import dataclass

import numpy as np

from endorsum.text import WORD

HASHED_CHARACTERS = 40_000
# Past these lie the scripts without spaces, and emoji.
IS_IN_WORDS = np.array([WORD.match(chr(code)) is not None for code in range(0x3000)] + [True])
BASE = 0x9E3779B97F4A7C15
POWERS, INVERSE_POWERS = (
    np.full(HASHED_CHARACTERS + 2, each, np.uint64).cumprod() for each in (BASE, pow(BASE, -1, 2**64))
)


@dataclass(frozen=True)
class Words:
    """The folded opening of a text, and its words' hashes and spans [words, 2]."""

    text: str
    hashes: np.ndarray
    spans: np.ndarray

    @classmethod
    def of(cls, text: str) -> "Words":
        text = f" {text[:HASHED_CHARACTERS].casefold()[:HASHED_CHARACTERS]} "
        codes = np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)
        is_in_word = IS_IN_WORDS.take(codes, mode="clip")
        edges = np.flatnonzero(is_in_word[1:] != is_in_word[:-1]).reshape(-1, 2)
        sums = (codes * POWERS[: len(codes)]).cumsum()[edges]  # a polynomial in the characters, modulo 2**64
        return cls(text, (sums[:, 1] - sums[:, 0]) * INVERSE_POWERS[edges[:, 0]], edges + 1)
