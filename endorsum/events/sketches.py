"""MinHash sketches of texts, and which of them are copies of one another."""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np

from endorsum.events.words import Words
from endorsum.text import single_spaced

HASHES = 96
SKETCH = np.dtype([("size", np.uint32), ("minima", np.uint32, HASHES)])
# RandomState's stream is the one that NumPy promises not to change.
MULTIPLIERS = np.random.RandomState(0).randint(0, 2**32, HASHES, np.uint32) | np.uint32(1)
MIXER = np.uint64(0xD6E8FEB86659FD93)
# A few changed words make a shorter text say something else, so only an equal one is its copy.
SHORTEST_NEAR_COPY = 25
KEYS_AT_ONCE = 2**18
# Of shingles: the share of the shorter text's that the other holds, and of both texts' that both hold.
CONTAINMENT, RESEMBLANCE = 0.7, 0.35


def shingles(words: Words) -> np.ndarray:
    """The distinct hashes of each three words in a row. A short text has only one, of its whole."""
    if len(hashes := words.hashes) < SHORTEST_NEAR_COPY:
        return np.frombuffer(blake2b(single_spaced(words.text).encode(errors="replace"), digest_size=8).digest(), "<u8")
    runs = np.sort(((hashes[:-2] * MIXER + hashes[1:-1]) * MIXER + hashes[2:]) * MIXER)
    return runs[np.append(True, runs[1:] != runs[:-1])]


def sketch(texts: Sequence[np.ndarray]) -> np.ndarray:
    """Of each text's shingles."""
    sketches = np.empty(len(texts), SKETCH)
    for place, own in enumerate(texts):
        sketches[place] = len(own), (MULTIPLIERS[:, None] * (own >> np.uint64(32)).astype(np.uint32)).min(1)
    return sketches


def first_copies(sketches: np.ndarray, texts: Sequence[np.ndarray] | None = None) -> np.ndarray:
    """For each sketch, the place of the first one that it is a copy of, or its own.

    Given the `texts`' shingles, what they share is counted, and otherwise estimated.
    """

    def are_copies(ones: np.ndarray, others: np.ndarray) -> np.ndarray:
        sizes = sketches["size"][ones], sketches["size"][others]
        if texts is None:
            resemblance = (sketches["minima"][ones] == sketches["minima"][others]).mean(-1)
            shared = resemblance / (1 + resemblance) * sum(sizes)
        else:
            pairs = zip(ones, others, strict=True)
            shared = np.array([len(np.intersect1d(texts[one], texts[other], True)) for one, other in pairs])
        return (shared >= RESEMBLANCE * (sum(sizes) - shared)) & (shared >= CONTAINMENT * np.minimum(*sizes))

    firsts = np.arange(len(sketches))
    bands = np.ascontiguousarray(sketches["minima"]).view(np.uint64)  # only texts that agree in two hashes are compared
    for some in np.array_split(bands, min(bands.shape[1], bands.size // KEYS_AT_ONCE + 1), axis=1):
        _, leaders, buckets = np.unique(some.ravel(), return_index=True, return_inverse=True)
        earlier, later = leaders[buckets] // some.shape[1], np.arange(some.size) // some.shape[1]
        pairs = np.unique((later * len(firsts) + earlier)[earlier < firsts[later]])
        later, earlier = np.divmod(pairs, len(firsts))
        found = are_copies(later, earlier)
        np.minimum.at(firsts, later[found], earlier[found])
    # A copy of a copy must resemble the first text too, or small steps would lead anywhere.
    for place in np.flatnonzero(firsts[firsts] != firsts):
        root = firsts[firsts[place]]
        firsts[place] = root if are_copies(np.array([place]), np.array([root]))[0] else place
    return firsts
