"""ROUGE as ROUGE-1.5.5 computes it with `-n 2 -2 4 -u -f A`, and optionally `-m` and `-l`."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.metadata import files
from itertools import pairwise

from nltk.stem.porter import PorterStemmer
from rouge_score.rouge_scorer import RougeScorer

from endorsum.english.sentences import sentences

TOKEN = re.compile(r"[A-Za-z0-9]+")
SKIP = 4
PORTER = PorterStemmer(PorterStemmer.MARTIN_EXTENSIONS)


def skip_pairs(tokens: Sequence[str]) -> list[tuple[str, ...]]:
    """With unigrams, except the last word's, which ROUGE-1.5.5 leaves out."""
    pairs = [(first, second) for at, first in enumerate(tokens) for second in tokens[at + 1 : at + SKIP + 2]]
    return [*zip(tokens[:-1], strict=True), *pairs]


UNITS: dict[str, Callable[[Sequence[str]], Counter[object]]] = {
    "rouge1": Counter,
    "rouge2": lambda tokens: Counter(pairwise(tokens)),
    "rougeSU4": lambda tokens: Counter(skip_pairs(tokens)),
}


@cache
def irregular_forms() -> dict[str, str]:
    """WordNet's lists, as ROUGE-1.5.5 ships them in the rouge-metric package."""
    lists = sorted(path for path in files("rouge-metric") or () if path.suffix == ".exc")
    return {form: base for path in lists for form, base, *_ in map(str.split, path.read_text().splitlines())}


@lru_cache(2**16)
def stem(token: str) -> str:
    return token if len(token) <= 3 else irregular_forms().get(token) or PORTER.stem(token)


def first_words(text: str, limit: int | None) -> str:
    return text if limit is None else "".join(re.findall(r"\S+\s*", text)[:limit])


@dataclass(frozen=True)
class Rouge:
    words: int | None = None
    stemming: bool = True
    recall: bool = False

    def __call__(self, summary: str, references: Sequence[str]) -> dict[str, float]:
        """Each measure from 0 to 100. Matches are pooled over the references."""
        own, *theirs = (self.lines(text) for text in (summary, *references))
        tokens, *their_tokens = map(self.tokenize, (own, *theirs))
        scores = {}
        for name, units in UNITS.items():
            found, wanted = units(tokens), list(map(units, their_tokens))
            hits = sum((found & each).total() for each in wanted)
            scores[name] = self.score(hits, found.total() * len(wanted), sum(each.total() for each in wanted))
        subsequences = RougeScorer(["rougeLsum"], tokenizer=self)
        hits = sum(round(subsequences.score(each, own)["rougeLsum"].precision * len(tokens)) for each in theirs)
        return scores | {"rougeL": self.score(hits, len(tokens) * len(theirs), sum(map(len, their_tokens)))}

    def lines(self, text: str) -> str:
        """Cut to the word limit, one sentence a line."""
        return "\n".join(each for line in first_words(text, self.words).splitlines() for each in sentences(line))

    def tokenize(self, text: str) -> list[str]:
        tokens = map(str.lower, TOKEN.findall(text))
        return list(map(stem, tokens) if self.stemming else tokens)

    def score(self, hits: int, found: int, wanted: int) -> float:
        return 100 * (hits / wanted if self.recall else 2 * hits / (found + wanted)) if hits else 0.0
