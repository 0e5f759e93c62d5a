"""MinHash sketches of texts, and which of them are copies of one another."""

from collections.abc import Sequence
from functools import lru_cache
from zlib import crc32

import numpy as np

from endorsum.text import WORD, single_spaced

HASHES = 96
SKETCH = np.dtype([("size", np.uint32), ("minima", np.uint32, HASHES)])
# RandomState's stream is the one that NumPy promises not to change.
MULTIPLIERS = np.random.RandomState(0).randint(0, 2**32, HASHES, np.uint32) | np.uint32(1)
MIXER = np.uint32(0x9E3779B1)
# A few changed words make a shorter text say something else, so only an equal one is its copy.
SHORTEST_NEAR_COPY = 25
SKETCHED_WORDS = 5000
# Of runs of three words: the share of the shorter text's that the other holds, and of both texts' that both hold.
CONTAINMENT, RESEMBLANCE = 0.7, 0.35


@lru_cache(2**18)
def word_hash(word: str) -> int:
    return crc32(word.casefold().encode())


def sketch(texts: Sequence[str]) -> np.ndarray:
    sketches = np.empty(len(texts), SKETCH)
    for place, text in enumerate(texts):
        words = WORD.findall(text)[:SKETCHED_WORDS]
        if len(words) < SHORTEST_NEAR_COPY:
            whole = single_spaced(text).casefold().encode()
            sketches[place] = 1, np.resize([crc32(whole), crc32(whole[::-1])], HASHES)
        else:
            hashes = np.fromiter(map(word_hash, words), np.uint32, len(words))
            runs = np.unique((hashes[:-2] * MIXER + hashes[1:-1]) * MIXER + hashes[2:])
            sketches[place] = len(runs), (MULTIPLIERS[:, None] * runs).min(1)
    return sketches


def are_copies(ones: np.ndarray, others: np.ndarray) -> np.ndarray:
    resemblance = (ones["minima"] == others["minima"]).mean(-1)
    shared = resemblance / (1 + resemblance) * (ones["size"] + others["size"])
    shorter = np.minimum(ones["size"], others["size"])
    return (resemblance >= np.where(shorter > 1, RESEMBLANCE, 1)) & (shared >= CONTAINMENT * shorter)


def first_copies(sketches: np.ndarray) -> np.ndarray:
    """For each sketch, the place of the first one that it is a copy of, or its own."""
    firsts = np.arange(len(sketches))
    for band in range(0, HASHES, 2):  # only texts that agree in two hashes are compared
        keys = np.ascontiguousarray(sketches["minima"][:, band : band + 2]).view(np.uint64)[:, 0]
        _, leaders, buckets = np.unique(keys, return_index=True, return_inverse=True)
        later = np.flatnonzero(leaders[buckets] < firsts)
        earlier = leaders[buckets[later]]
        found = are_copies(sketches[later], sketches[earlier])
        firsts[later[found]] = earlier[found]
    # A copy of a copy must resemble the first text too, or small steps would lead anywhere.
    for place in np.flatnonzero(firsts[firsts] != firsts):
        root = firsts[firsts[place]]
        firsts[place] = root if are_copies(sketches[place], sketches[root]) else place
    return firsts
