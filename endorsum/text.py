"""Sentences, words and digests of text."""

import hashlib
import json
import re
from collections.abc import Iterator
from functools import lru_cache

import nupunkt

from endorsum.records import Span

# Far above any real sentence. Text with no full stop is cut into pieces of this size at most.
MAX_SENTENCE_CHARACTERS = 800
PIECE_CHARACTERS = 200

PIECE = re.compile(rf"\S.{{0,{PIECE_CHARACTERS}}}(?=\s|\Z)|\S{{1,{PIECE_CHARACTERS}}}", re.DOTALL)
SENTENCE_END = re.compile(r"""[.!?…。][\"'”’)\]]*$""")
# nupunkt, trained on legal text, takes these for the end of a sentence.
BEFORE_A_NAME = re.compile(r"\b(?:(?:Lt|Lieut|Cdr|Cmdr|Brig|Cpl|Pfc|Pvt|Spc|Insp|Const|Msgr)\.|Yahoo!)\s*$")
# It also takes many plain words, such as "month" and "bank", for abbreviations.
MISSED_END = re.compile(r"(?<![\w.-])(?!approx|etc|incl|viz)[a-z]{3,}\.(?=\s+[\"“]?[A-Z])")
# nupunkt takes quadratic time over such a run, so it sees only the end of it.
LONG_PUNCTUATION = re.compile(r"[!?]{8,}(?=[!?])")
# bart-large-cnn leaves out the full stop of a sentence that ends in a quotation, and sometimes doubles another.
QUOTE_WITHOUT_STOP = re.compile(r"""(\w[^\W\d])("|'')($| [A-Z]\w*)""")
DOUBLED_STOP = re.compile(r"(?<=\w)\.\.(?= |$)")
WORD = re.compile(r"\w+")
UNITS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
DIGITS = {word: str(value) for value, word in enumerate(UNITS, 1)}
NUMBER = re.compile(
    rf"\d+(?:[.,]\d+)*|\b(?:{'|'.join(UNITS)}|(?:thir|four|fif|six|seven|eigh|nine)teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|(?:dozen|hundred|thousand|million|billion|trillion)s?)\b"
)
INFLECTION = re.compile(r"(?<=...)(?:ing|i?e[sd]|[ey]|(?<!s)s)$")
STEM_LETTERS = 6
FUNCTION_WORDS = frozenset(
    """a about after all also an and any are as at be because been before being but by can could did do does for
    from had has have he her here him his how i if in into is it its may more most much no not of off on once one
    only or other our out over s said says she should so some such t than that the their them then there these they
    this those through to under up us very was we were what when where which while who whom why will with would you
    your""".split()  # noqa: SIM905
)


def sentence_spans(text: str) -> list[Span]:
    """Every sentence, without the space around it. No sentence crosses a blank line."""
    spans: list[Span] = []
    text = LONG_PUNCTUATION.sub(lambda run: "-" * len(run[0]), text)
    for paragraph in re.finditer(r"\S(?:[^\n]+|\n(?![^\S\n]*\n))*+", text):
        start = paragraph.start()
        ends = {end for _, end in nupunkt.sent_spans(paragraph[0])}
        for length in sorted(ends.union(each.end() for each in MISSED_END.finditer(paragraph[0]))):
            end = paragraph.start() + length
            if end == paragraph.end() or not BEFORE_A_NAME.search(text, max(start, end - 10), end):
                spans += pieces(text, start, end)
                start = end
    return spans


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
    return SENTENCE_END.search(text) is not None


def single_spaced(text: str) -> str:
    return " ".join(text.split())


def word_count(text: str) -> int:
    return len(text.split())


def numbers(text: str) -> set[str]:
    return {DIGITS.get(number, number.replace(",", "")) for number in NUMBER.findall(text.casefold())}


def content_words(text: str) -> set[str]:
    return set(WORD.findall(text.casefold())) - FUNCTION_WORDS


@lru_cache(2**17)
def stem(word: str) -> str:
    """Rough and quick: a lower-case word less its inflection, cut short. Numbers and function words stay."""
    if word in FUNCTION_WORDS or not word.isalpha():
        return word
    root = INFLECTION.sub("", word)[:STEM_LETTERS]
    return word if root in FUNCTION_WORDS else root


def digest(*values: object) -> str:
    """A stable name for JSON-like values."""
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:16]
