"""Dealing a night's articles into blocks of bounded size, each article with its nearest neighbours."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array, csr_matrix
from sparse_dot_topn import sp_matmul_topn

KEY_TERMS, NEIGHBOURS = 32, 8
# A term's holders meet in runs of this many, so that a common term costs no more than a rare one.
RUN_OF_HOLDERS = 200
WEAKEST_LINK = 0.01
# Blocks join up to the first size. Up to the second, they still take in groups as small as the third.
BLOCK, FULL_BLOCK, STRAY_GROUP = 1000, 3000, 30

Links = tuple[np.ndarray, np.ndarray, np.ndarray]  # two articles, and their likeness


def key_matrix(vectors: csr_array) -> csr_matrix:
    """Each article's heaviest terms, with a column for each run of a term's holders."""
    lengths = np.diff(vectors.indptr)
    is_key = np.arange(vectors.nnz, dtype=np.int32) - np.repeat(vectors.indptr[:-1], lengths) < KEY_TERMS
    terms = vectors.indices[is_key]
    order = np.argsort(terms, kind="stable")
    ranks = np.arange(len(terms)) - np.searchsorted(terms[order], terms[order])
    columns = np.empty(len(terms), np.int32)
    columns[order] = np.cumsum(ranks % RUN_OF_HOLDERS == 0) - 1
    starts = np.append(0, np.minimum(lengths, KEY_TERMS).cumsum()).astype(np.int32)
    return csr_matrix((vectors.data[is_key], columns, starts), shape=(len(lengths), columns.max(initial=0) + 1))


def nearest(keys: csr_matrix, rows: range) -> Iterator[Links]:
    found = sp_matmul_topn(keys[rows.start : rows.stop], keys.T.tocsr(), NEIGHBOURS + 1, WEAKEST_LINK).tocoo()
    yield found.row + rows.start, found.col, found.data


def make_blocks(links: Sequence[Links], articles: int) -> list[np.ndarray]:
    """The strongest links join first, so where a block is full, it is a weak link that is cut."""
    ones, others, likeness = map(np.concatenate, zip(*links, strict=True))
    order = np.lexsort((others, ones, -likeness))
    parents, sizes = list(range(articles)), [1] * articles

    def root(place: int) -> int:
        while parents[place] != place:
            parents[place] = parents[parents[place]]
            place = parents[place]
        return place

    for some in np.array_split(order, len(order) // 100_000 + 1):
        for one, other in zip(map(root, ones[some].tolist()), map(root, others[some].tolist()), strict=True):
            limit = FULL_BLOCK if min(sizes[one], sizes[other]) <= STRAY_GROUP else BLOCK
            if one != other and sizes[one] + sizes[other] <= limit:
                parents[other] = one
                sizes[one] += sizes[other]
    roots = np.array(list(map(root, range(articles))))
    by_root = np.argsort(roots, kind="stable")
    return [block for block in np.split(by_root, np.flatnonzero(np.diff(roots[by_root])) + 1) if len(block) > 1]
