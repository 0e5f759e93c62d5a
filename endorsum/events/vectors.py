"""Articles as TF-IDF vectors of hashed stems. Tasks count the terms, and no text is needed after that."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, pairwise
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array

from endorsum.events.sketches import sketch
from endorsum.records import Article
from endorsum.text import FUNCTION_WORDS, WORD, stem

TERMS = 2**22
COUNTED_WORDS, KEPT_TERMS = 1000, 250
# Chosen on TAC 2009 and ECB+.
RARITY_POWER, RARITY_FLOOR = 1.4, 0.3
# Rarity is judged as if among this many more articles, or ten reports of one event would share only common words.
UNSEEN_ARTICLES = 200
SECONDS_A_DAY = 86_400


@dataclass(frozen=True)
class Features:
    """Of some articles: their counts [articles, TERMS], sketches, and times in days or NaN."""

    counts: csr_array
    sketches: np.ndarray
    days: np.ndarray

    @classmethod
    def of(cls, articles: Sequence[Article]) -> "Features":
        rows = [count_terms(f"{article.title or ''} {article.text}") for article in articles]
        counts = sparse_rows([(terms, np.minimum(counts, 255)) for terms, counts in rows], np.uint8)
        days = [article.time.timestamp() / SECONDS_A_DAY if article.time else np.nan for article in articles]
        return cls(counts, sketch([article.text for article in articles]), np.array(days))


@lru_cache(2**18)
def term(word: str) -> int:
    """-1 for a function word."""
    word = word.casefold()
    return -1 if word in FUNCTION_WORDS else crc32(stem(word).encode()) % TERMS


def count_terms(text: str) -> tuple[np.ndarray, np.ndarray]:
    words = islice(WORD.findall(text, 0, 20 * COUNTED_WORDS), COUNTED_WORDS)
    terms = np.fromiter(map(term, words), np.int32)
    return np.unique(terms[terms >= 0], return_counts=True)


def sparse_rows(rows: Sequence[tuple[np.ndarray, np.ndarray]], dtype: type) -> csr_array:
    starts = np.cumsum([0, *(len(terms) for terms, _ in rows)], dtype=np.int32)
    terms = np.concatenate([np.empty(0, np.int32), *(terms for terms, _ in rows)])
    values = np.concatenate([np.empty(0, dtype), *(values.astype(dtype, copy=False) for _, values in rows)])
    return csr_array((values, terms, starts), shape=(len(rows), TERMS))


def count_holders(counts: Sequence[csr_array]) -> np.ndarray:
    holders = np.zeros(TERMS, np.int32)
    for each in counts:
        np.add.at(holders, each.indices, np.int32(1))
    return holders


def weigh(counts: csr_array, holders: np.ndarray, articles: int) -> csr_array:
    """Unit vectors, each cut to its heaviest terms that another article has too, heaviest first."""
    held = holders[counts.indices]
    rarity = np.log((articles + UNSEEN_ARTICLES + 1) / (held + 1)) + RARITY_FLOOR
    weights, rows = np.sqrt(counts.data, dtype=np.float32) * rarity**RARITY_POWER, []
    for start, end in pairwise(counts.indptr.tolist()):
        own, shared = weights[start:end], np.flatnonzero(held[start:end] > 1)
        kept = shared[np.argsort(-own[shared], kind="stable")[:KEPT_TERMS]]
        rows.append((counts.indices[start:end][kept], own[kept] / np.sqrt(own @ own)))
    return sparse_rows(rows, np.float32)
