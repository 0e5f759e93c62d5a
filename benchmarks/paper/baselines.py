"""Extractive baselines. Each ranks an event's sentences, and the best ones fill the summary."""

import random
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from types import SimpleNamespace

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
from sumy.summarizers.lex_rank import LexRankSummarizer
from sumy.summarizers.text_rank import TextRankSummarizer

from endorsum.english.sentences import sentences
from endorsum.text import FUNCTION_WORDS, WORD, single_spaced, stem, word_count

SHORTEST_SENTENCE = 7
Ranking = Callable[[list[str]], Iterable[int]]


def extract(texts: list[str], ranking: Ranking, words: int) -> str:
    """`texts` are in chronological order. The last sentence runs past the limit, where ROUGE cuts it."""
    every = list(dict.fromkeys(single_spaced(each) for text in texts for each in sentences(text)))
    lines = [each for each in every if word_count(each) >= SHORTEST_SENTENCE] or every
    summary = ""
    for place in ranking(lines):
        summary += f"{lines[place]}\n"
        if word_count(summary) >= words:
            break
    return summary


def by_sumy(kind: type, lines: list[str]) -> Iterable[int]:
    summarizer, ranked = kind(stem), []
    summarizer.stop_words = FUNCTION_WORDS
    tokenizer = SimpleNamespace(to_words=WORD.findall)
    document = ObjectDocumentModel([Paragraph([Sentence(line, tokenizer) for line in lines])])
    summarizer(document, lambda best_first: ranked.extend(best_first) or [])
    return [each.order for each in ranked]


def counts(lines: list[str]) -> np.ndarray:
    def stems(line: str) -> list[str]:
        return [stem(word) for word in WORD.findall(line.casefold()) if word not in FUNCTION_WORDS]

    return CountVectorizer(analyzer=stems).fit_transform(lines).toarray().astype(float)


def tfidf(lines: list[str]) -> np.ndarray:
    return TfidfTransformer().fit_transform(counts(lines)).toarray()


def greedy(vectors: np.ndarray, merit: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Iterator[int]:
    """`merit` gets the sum of the vectors so far, and that sum with each vector added."""
    total, taken = np.zeros(vectors.shape[1]), np.zeros(len(vectors), bool)
    for _ in vectors:
        best = int(np.where(taken, -np.inf, merit(total, total + vectors)).argmax())
        total, taken[best] = total + vectors[best], True
        yield best


def centroid(lines: list[str]) -> Iterator[int]:
    """The summary's vector nears the event's (Gholipour Ghalandari 2017)."""
    vectors = tfidf(lines)
    return greedy(vectors, lambda _, sums: sums @ vectors.sum(0) / (np.linalg.norm(sums, axis=1) + 1e-9))


def kl_sum(lines: list[str]) -> Iterator[int]:
    """The summary's unigrams near the event's (Haghighi and Vanderwende 2009). sumy's ranks every sentence, slowly."""
    vectors, smoothing = counts(lines), 0.01
    wanted = vectors.sum(0) / vectors.sum()
    return greedy(vectors, lambda _, sums: np.log(sums + smoothing) @ wanted - np.log((sums + smoothing).sum(1)))


def submodular(lines: list[str]) -> Iterator[int]:
    """The saturated coverage of Lin and Bilmes (2011), without their reward for diversity."""
    vectors, lengths = tfidf(lines), np.array(list(map(word_count, lines)))
    likeness = vectors @ vectors.T
    enough = 5 / len(lines) * likeness.sum(0)
    return greedy(
        likeness, lambda old, sums: (np.minimum(sums, enough) - np.minimum(old, enough)).sum(1) / lengths**0.3
    )


BASELINES: dict[str, Ranking] = {
    "lead": lambda lines: range(len(lines)),
    "random": lambda lines: random.Random(lines[0]).sample(range(len(lines)), len(lines)),
    "centroid": centroid,
    "LexRank": partial(by_sumy, LexRankSummarizer),
    "TextRank": partial(by_sumy, TextRankSummarizer),
    "KL-Sum": kl_sum,
    "submodular": submodular,
}
# The names under which Hong et al. (2014) published such systems' summaries of DUC 2004.
PUBLISHED_OUTPUTS = {
    "lead": "Lead",
    "centroid": "Centroid",
    "LexRank": "LexRank",
    "KL-Sum": "GreedyKL",
    "submodular": "Submodular",
}
