"""The words that a sentence takes for known, because its article had introduced them."""

import re
from collections.abc import Iterator

from endorsum.endorsement.dossier import Dossier, Line
from endorsum.text import FUNCTION_WORDS, stem

# "The group", and not "The leader of" or "The group that".
DEFINITE = re.compile(r"The ([a-z]+)(?:['’]s)? (?!(?:of|that|who|which|in|on|for|from|by|at|to|between)\b)")
LONE_NAME = re.compile(r"(?:(\S+) )?\b([A-Z][a-z]{2,})\b(?![ -][A-Z])")
NO_PERSON_FOLLOWS = frozenset(["the", "in", "from", "at", "near", "on", "across", "a", "an"])
NO_SURNAME = re.compile(r"\w+day|January|February|March|April|May|June|July|August|\w+ber")


def assumed_words(sentence: str, source: Line, dossier: Dossier) -> Iterator[str]:
    """The stems of its bare surnames, and of a "The group" that opens it."""

    def introduction(word: str) -> Line | None:
        lines = dossier.holders.get(stem(word.lower()), ())
        return next((line for line in lines if line.article is source.article and line.place <= source.place), None)

    if (noun := DEFINITE.match(sentence)) and introduction(noun[1]) not in (None, source):
        yield stem(noun[1])
    for match in LONE_NAME.finditer(sentence):
        before, name = match[1] or "", match[2]
        if is_name(before) or before.lower() in NO_PERSON_FOLLOWS or NO_SURNAME.fullmatch(name):
            continue
        first = name not in sentence[: match.start(2)] and introduction(name)
        if first and (full := re.search(rf"(\S+) {name}\b", first.text)) and is_name(full[1]):
            yield stem(name.lower())


def is_name(word: str) -> bool:
    return word[:1].isupper() and word[-1] not in ",:;" and word.lower() not in FUNCTION_WORDS
