"""The words that a sentence takes for known, because its article had introduced them."""

import re
from collections.abc import Iterator, Sequence

from endorsum.endorsement.dossier import Dossier, Line
from endorsum.english.wording import outside_quotations
from endorsum.text import FUNCTION_WORDS, content_stems, stem

# "The group", and not "the leader of" or "the group that".
DEFINITE = re.compile(r"\b(?:[Tt]he|[Tt]his|[Tt]hese|[Tt]hose|[Ss]uch)((?: [a-z][a-z-]+){1,3})")
EXPLAINS = re.compile(r" (?:of|that|who|which|in|on|for|from|by|at|to|between|over|against|[A-Z])")
VERB_FORM = re.compile(r"\w+ed$|\w+ly$")
# Any reader knows which is meant.
KNOWN = content_stems(
    "country nation world government president police public state city economy past next first last latest same time "
    "day week month year morning night weekend future end media military law hospital court scene island industry "
    "market region move decision incident announcement development case matter issue event area people pandemic"
)
LONE_NAME = re.compile(r"(?<!-)\b[A-Z][a-z]+[A-Z]?[a-z]+\b(?![ -][A-Z]|\. [A-Z])")
HONORIFIC = re.compile(r"(?:Mr|Mrs|Ms|Dr)\.?")
NO_PERSON_FOLLOWS = frozenset(["the", "in", "at", "near", "across", "a", "an"])
NO_SURNAME = re.compile(r"\w+day|January|February|March|April|May|June|July|August|\w+ber")
ACRONYM = re.compile(r"(?<!\()\b[A-Z]{2,7}\b")
FARTHEST_LINES = 60


def assumed_words(sentence: str, source: Line, dossier: Dossier) -> list[frozenset[str]]:
    """For each thing that must have been named before the sentence, the stems of which any one names it."""
    earlier = dossier.before(source)[:FARTHEST_LINES]
    return [
        *definite_phrases(sentence, earlier),
        *bare_surnames(sentence, dossier),
        *acronyms(sentence, earlier),
    ]


def definite_phrases(sentence: str, earlier: Sequence[Line]) -> Iterator[frozenset[str]]:
    own = outside_quotations(sentence)
    for match in DEFINITE.finditer(own):
        phrase = noun_phrase(match[1].split())
        stems = content_stems(phrase)
        is_explained = EXPLAINS.match(own, match.start(1) + 1 + len(phrase)) and match.start() > 0
        is_explained = is_explained or own.startswith(" of ", match.start(1) + 1 + len(phrase))
        if not stems or is_explained or not stems.isdisjoint(KNOWN | content_stems(sentence[: match.start()])):
            continue
        if any(not stems.isdisjoint(line.concepts.words) for line in earlier):
            yield stems


def noun_phrase(words: list[str]) -> str:
    length = 1
    while length < len(words) and words[length] not in FUNCTION_WORDS and not VERB_FORM.match(words[length]):
        length += 1
    return " ".join(words[:length])


def bare_surnames(sentence: str, dossier: Dossier) -> Iterator[frozenset[str]]:
    for match in LONE_NAME.finditer(sentence):
        name = match[0]
        before = word_before(sentence, match.start())
        if (is_name(before) and not HONORIFIC.fullmatch(before)) or before.lower() in NO_PERSON_FOLLOWS:
            continue
        if name.lower() in FUNCTION_WORDS or NO_SURNAME.fullmatch(name) or name in sentence[: match.start()]:
            continue
        if is_introduced_in_full(name, dossier) and not is_well_known(name, dossier):
            yield frozenset([stem(name.lower())])


def word_before(text: str, place: int) -> str:
    words = text[max(0, place - 40) : place].split()
    return words[-1] if words and text[place - 1] == " " else ""


def is_introduced_in_full(name: str, dossier: Dossier) -> bool:
    """Whether most articles that have the name first have it after another."""
    firsts: dict[str, str] = {}
    for line in dossier.holders.get(stem(name.lower()), [])[:FARTHEST_LINES]:
        if name in line.text:
            firsts.setdefault(line.article.id, word_before(line.text, line.text.index(name)))
    return 2 * sum(is_name(each) and not HONORIFIC.fullmatch(each) for each in firsts.values()) >= len(firsts) > 0


def is_well_known(name: str, dossier: Dossier) -> bool:
    """Editors put a bare name in a title only if readers know it."""
    titles = [each.article.title or "" for each in dossier.candidates[:FARTHEST_LINES]]
    return sum(name in title and not is_qualified_in(title, name, dossier) for title in titles) >= 2


def is_qualified_in(title: str, name: str, dossier: Dossier) -> bool:
    """Titles may capitalise every word, so the one before must stand before the name in an article too."""
    before = word_before(title, title.index(name))
    lines = dossier.holders.get(stem(name.lower()), [])[:FARTHEST_LINES]
    return is_name(before) and any(f"{before} {name}" in line.text for line in lines)


def acronyms(sentence: str, earlier: Sequence[Line]) -> Iterator[frozenset[str]]:
    for acronym in ACRONYM.findall(sentence):
        is_spelt_out_here = f"({acronym})" in sentence
        if content_stems(acronym) and not is_spelt_out_here and any(f"({acronym})" in line.text for line in earlier):
            yield content_stems(acronym)


def is_name(word: str) -> bool:
    return word[:1].isupper() and word[-1] not in ",:;" and word.lower() not in FUNCTION_WORDS
