"""Cutting text into paragraphs and sentences."""

import re
from collections.abc import Iterator
from itertools import pairwise

import sentencex

from endorsum.records import Span
from endorsum.text import FUNCTION_WORDS

# Far above any real sentence. Text with no full stop is cut into pieces of this size at most.
MAX_SENTENCE_CHARACTERS = 800
PIECE_CHARACTERS = 200
# Text that was wrapped for a screen has no longer line, and fills most of each.
WIDEST_WRAP = 100
FULL_LINE = 0.8

BLOCK = re.compile(r"\S(?:[^\n]+|\n(?![^\S\n]*\n))*+")
LINE = re.compile(r"\S[^\n]*")
PIECE = re.compile(rf"\S.{{0,{PIECE_CHARACTERS}}}(?=\s|\Z)|\S{{1,{PIECE_CHARACTERS}}}", re.DOTALL)
SENTENCE_END = re.compile(r"""[.!?…。][\"'”’)\]]*$""")
# sentencex pairs quotation marks, and one that is never closed throws it off, so it sees none.
UNSEEN = re.compile(r"""["“”‘`\s]|['’](?!\w)|(?<!\w)'""")
CLOSING_MARKS = re.compile(r"""[\"'”’]*""")
# Titles that sentencex does not know. A short one has no vowel.
BEFORE_A_NAME = re.compile(
    r"\b(?:[B-DF-HJ-NP-TV-XZ][b-df-hj-np-tv-xz]{1,3}|Ven|Eng|Hon|Rev|Lieut|Brig|Const|Sens|Reps|Atty|approx)\.$"
)
TIME_BEFORE_ITS_DAY = re.compile(r"[ap]\.m\.\s+(?:\w+day|[A-Z]{2,4}|Eastern|Central|Pacific)\b")
GLUED_SENTENCES = re.compile(r"[a-z]{3}\.[A-Z][a-z]* ")
# bart-large-cnn leaves out the full stop of a sentence that ends in a quotation, and sometimes doubles another.
QUOTE_WITHOUT_STOP = re.compile(r"""(\w[^\W\d])("|'')($| [A-Z]\w*)""")
DOUBLED_STOP = re.compile(r"(?<=\w)\.\.(?= |$)")


def paragraph_spans(text: str) -> Iterator[Span]:
    """A blank line always ends a paragraph. So does a single line break, unless it only wraps a line."""
    for block in BLOCK.finditer(text):
        lines = list(LINE.finditer(text, *block.span()))
        width = wrap_width([line[0].rstrip() for line in lines])
        start = block.start()
        for line, following in pairwise(lines):
            if not runs_on(line[0].rstrip(), following[0], width):
                yield Span(start, line.end())
                start = following.start()
        yield Span(start, block.end())


def wrap_width(lines: list[str]) -> int | None:
    width = max(map(len, lines))
    is_wrapped = width <= WIDEST_WRAP and any(is_unfinished(*pair) for pair in pairwise(lines))
    return width if is_wrapped else None


def is_unfinished(line: str, following: str) -> bool:
    ends_open = line.endswith(",") or line.rsplit(None, 1)[-1] in FUNCTION_WORDS
    return following.split(None, 1)[0].islower() or ends_open


def runs_on(line: str, following: str, width: int | None) -> bool:
    next_word = following.split(None, 1)[0]
    is_full = width is not None and len(line) + len(next_word) >= FULL_LINE * width
    return is_full or is_unfinished(line, following)


def sentence_spans(text: str) -> list[Span]:
    """Every sentence, without the space around it."""
    return [span for paragraph in paragraph_spans(text) for span in sentences_within(text, paragraph)]


def sentences_within(text: str, paragraph: Span) -> Iterator[Span]:
    own = text[paragraph.start : paragraph.end]
    ends = [paragraph.start + end for end in sentence_ends(own)]
    for start, end in pairwise([paragraph.start, *ends, paragraph.end]):
        yield from pieces(text, start, end)


def sentence_ends(paragraph: str) -> Iterator[int]:
    """Where each sentence but the last ends."""
    for sentence in sentencex.get_sentence_boundaries("en", UNSEEN.sub(" ", paragraph))[:-1]:
        stop = sentence["start_index"] + len(sentence["text"].rstrip())
        marks = CLOSING_MARKS.match(paragraph, stop)
        assert marks
        is_spaced = paragraph[marks.end() : marks.end() + 1].isspace()
        is_title = BEFORE_A_NAME.search(paragraph, max(0, stop - 8), stop)
        is_time = TIME_BEFORE_ITS_DAY.match(paragraph, max(0, stop - 4))
        if (is_spaced or GLUED_SENTENCES.match(paragraph, max(0, stop - 4))) and not is_title and not is_time:
            yield marks.end()


def pieces(text: str, start: int, end: int) -> Iterator[Span]:
    sentence = text[start:end]
    start, end = end - len(sentence.lstrip()), start + len(sentence.rstrip())
    if end - start > MAX_SENTENCE_CHARACTERS:
        yield from (
            Span(piece.start(), piece.start() + len(piece[0].rstrip())) for piece in PIECE.finditer(text, start, end)
        )
    elif end > start:
        yield Span(start, end)


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def written_sentences(text: str, source: str) -> list[str]:
    """The sentences that BART wrote. A name that follows a quotation in the `source` too starts no sentence."""

    def mended(gap: re.Match[str]) -> str:
        is_copied = gap[3] and re.search(rf"{gap[1]}(?:[\"”]|'')\s+{gap[3].strip()}", source)
        return gap[0] if is_copied else f"{gap[1]}.{gap[2]}{gap[3]}"

    return sentences(DOUBLED_STOP.sub(".", QUOTE_WITHOUT_STOP.sub(mended, text)))


def ends_sentence(text: str) -> bool:
    return SENTENCE_END.search(text[-8:]) is not None
