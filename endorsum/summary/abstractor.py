"""Pseudo-document in, summary out: BART with companion heads."""

from collections.abc import Sequence

from endorsum.bart.beams import Search
from endorsum.bart.decoder import Request
from endorsum.bart.model import Source
from endorsum.bart.search import generate_beams
from endorsum.bart.tokenizer import Tokenizer
from endorsum.config import AbstractorSettings
from endorsum.endorsement.select import Passage
from endorsum.summary.length import whole_sentences
from endorsum.summary.models import Writer
from endorsum.text import word_count

# BART stops at the first sentence end past its minimum, so the minimum lies a little under the target,
# and the maximum leaves room to finish that sentence. Both count three control tokens.
TOKENS_UNDER_TARGET = 2
TOKENS_OVER_TARGET = 24
LONG_SENTENCE_TOKENS = 64
# Made to write more than this share of its source, BART starts to invent.
MOST_OF_SOURCE = 0.7


class Abstractor:
    def __init__(self, writer: Writer, settings: AbstractorSettings, rows: int | None, words: int) -> None:
        """The settings' limits on tokens hold for summaries of `words`, and for no other length."""
        self.writer, self.settings, self.rows, self.words = writer, settings, rows, words

    def has_own_minimum(self, words: int) -> bool:
        return words == self.words and self.settings.min_tokens is not None

    def __call__(self, documents: Sequence[Sequence[Passage]], words: int) -> list[list[list[str]]]:
        """For each document, the whole sentences of each beam. One that is too short to condense gets none."""
        settings = self.settings
        requests = {
            index: self.request(document, words)
            for index, document in enumerate(documents)
            if document and (MOST_OF_SOURCE * count_words(document) >= words or self.has_own_minimum(words))
        }
        search = Search(settings.beams, settings.no_repeat_ngram, settings.length_penalty)
        outputs = generate_beams(self.writer.model, list(requests.values()), search, self.rows)
        written = {}
        for (index, request), beams in zip(requests.items(), outputs, strict=True):
            source = " ".join(each.text for each in documents[index])
            written[index] = [
                whole_sentences(self.writer.tokenizer.decode(beam), source, was_cut=len(beam) == request.max_length)
                for beam in beams
            ]
        return [written.get(index, []) for index in range(len(documents))]

    def request(self, document: Sequence[Passage], words: int) -> Request:
        model = self.writer.model
        shortest, longest = length_bounds(document, words)
        if words == self.words:
            shortest = shortest if self.settings.min_tokens is None else self.settings.min_tokens
            longest = self.settings.max_tokens or max(longest, shortest + TOKENS_OVER_TARGET)
        source = source_of(document, self.writer.tokenizer, model.encoder.shape.positions, self.settings.lambdas)
        return Request(source, min(shortest, longest), min(longest, model.shape.positions))


def source_of(document: Sequence[Passage], tokenizer: Tokenizer, positions: int, lambdas: Sequence[float]) -> Source:
    tokens = [token for passage in document for token in passage.tokens][: positions - 2]
    votes = [count for passage in document for count in passage.votes][: positions - 2]
    return Source(tokenizer.framed(tokens), [0, *votes, 0], lambdas)


def length_bounds(document: Sequence[Passage], words: int) -> tuple[int, int]:
    """The fewest and most tokens to write, going by the document's own tokens per word."""
    target = round(words * sum(len(passage.tokens) for passage in document) / count_words(document))
    return target - TOKENS_UNDER_TARGET, max(target + TOKENS_OVER_TARGET, LONG_SENTENCE_TOKENS)


def count_words(document: Sequence[Passage]) -> int:
    return sum(word_count(passage.text) for passage in document)
