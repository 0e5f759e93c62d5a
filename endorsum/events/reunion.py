"""Joining the parts of a story that was too large for one block."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array, csr_matrix
from sparse_dot_topn import sp_matmul_topn

from endorsum.events.blocks import STRAY_GROUP
from endorsum.events.vectors import KEPT_TERMS, sparse_rows

# The likeness between two parts, as a share of that within the tighter one. Linkage would have joined them at less.
SAME_STORY = 0.7
CANDIDATES = 8


def reunions(vectors: csr_array, clusters: np.ndarray, is_settled: np.ndarray) -> Iterator[tuple[np.ndarray, int]]:
    """The rows of each large cluster that is part of another, and that other. An earlier story joins none."""
    order = np.argsort(clusters, kind="stable")
    _, starts, sizes = np.unique(clusters[order], return_index=True, return_counts=True)
    large = [order[start : start + size] for start, size in zip(starts, sizes, strict=True) if size > STRAY_GROUP]
    if len(large) < 2:
        return
    large.sort(key=lambda rows: (not is_settled[rows[0]], -len(rows)))
    centres = csr_matrix(sparse_rows([centre(vectors[rows]) for rows in large], np.float32))
    likeness, within = sp_matmul_topn(centres, centres.T.tocsr(), CANDIDATES).tolil(), centres.power(2).sum(1).A1
    stand_alone = set[int]()
    for place, (rows, others, betweens) in enumerate(zip(large, likeness.rows, likeness.data, strict=True)):
        alike = (o for o, each in zip(others, betweens, strict=True) if each >= SAME_STORY * within[[place, o]].max())
        whole = min(stand_alone.intersection(alike), default=None)
        if whole is None or is_settled[rows[0]]:
            stand_alone.add(place)
        else:
            yield rows, clusters[large[whole][0]]


def centre(vectors: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """The heaviest terms of the mean vector, and their weights."""
    terms, columns = np.unique(vectors.indices, return_inverse=True)
    weights = np.bincount(columns, vectors.data) / vectors.shape[0]
    kept = np.argsort(-weights, kind="stable")[:KEPT_TERMS]
    return terms[kept], weights[kept]
