"""Articles as TF-IDF vectors of hashed stems. Tasks count the terms, and no text is needed after that."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array, vstack

from endorsum.batching import batches
from endorsum.events.sketches import shingles, sketch
from endorsum.events.words import Words
from endorsum.records import Article
from endorsum.text import FUNCTION_WORDS, stem

TERMS = 2**22
COUNTED_WORDS, KEPT_TERMS = 1000, 250
# Chosen on TAC 2009 and ECB+.
RARITY_POWER, RARITY_SHIFT = 1.4, 0.3
# The words of a story that fills much of the crawl are common, but must still count.
LEAST_RARITY = 2.0
# Rarity is judged as if among this many more articles, or ten reports of one event would share only common words.
UNSEEN_ARTICLES = 200
CHARACTERS_AT_ONCE = 2**22
SECONDS_A_DAY = 86_400


@dataclass(frozen=True)
class Features:
    """Of some articles: their counts [articles, TERMS], sketches, and times in days or NaN."""

    counts: csr_array
    sketches: np.ndarray
    days: np.ndarray

    @classmethod
    def of(cls, articles: Sequence[Article]) -> "Features":
        counts, sketches = [sparse_rows([], np.uint16)], [sketch([])]
        for some in batches(articles, lambda article: len(article.text), CHARACTERS_AT_ONCE):
            texts = [Words.of(article.text) for article in some]
            counts.append(count_terms([Words.of(article.title or "") for article in some], texts))
            sketches.append(sketch(list(map(shingles, texts))))
        days = [article.time.timestamp() / SECONDS_A_DAY if article.time else np.nan for article in articles]
        return cls(vstack(counts, "csr"), np.concatenate(sketches), np.array(days))


@lru_cache(2**19)
def term(word: str) -> int:
    """-1 for a function word."""
    return -1 if word in FUNCTION_WORDS else crc32(stem(word).encode()) % TERMS


def count_terms(titles: Sequence[Words], texts: Sequence[Words]) -> csr_array:
    """Only one occurrence of each word is stemmed."""
    parts = [*titles, *texts]
    hashes = [part.hashes[:COUNTED_WORDS] for part in parts]
    owners = np.repeat(np.arange(len(parts), dtype=np.int32), list(map(len, hashes)))
    spans = np.concatenate([part.spans[:COUNTED_WORDS] for part in parts])
    _, firsts, words = np.unique(np.concatenate(hashes), return_index=True, return_inverse=True)
    found = zip(owners[firsts].tolist(), *spans[firsts].T.tolist(), strict=True)
    terms = np.array([term(parts[owner].text[start:end]) for owner, start, end in found], np.int32)[words]
    places = owners[terms >= 0] % len(texts), terms[terms >= 0]
    return csr_array((np.ones(len(places[0]), np.uint16), places), shape=(len(texts), TERMS))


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
    rarity = np.maximum(np.log((articles + UNSEEN_ARTICLES + 1) / (held + 1)) + RARITY_SHIFT, LEAST_RARITY)
    weights, rows = np.sqrt(counts.data, dtype=np.float32) * rarity**RARITY_POWER, []
    for start, end in pairwise(counts.indptr.tolist()):
        own, shared = weights[start:end], np.flatnonzero(held[start:end] > 1)
        kept = shared[np.argsort(-own[shared], kind="stable")[:KEPT_TERMS]]
        rows.append((counts.indices[start:end][kept], own[kept] / np.sqrt(own @ own)))
    return sparse_rows(rows, np.float32)
