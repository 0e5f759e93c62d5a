"""The passages that support a sentence. One that has none, or a name or number that they lack, is not published."""

import re
from collections import Counter
from collections.abc import Sequence

from endorsum.endorsement.dossier import Dossier, Line
from endorsum.text import FUNCTION_WORDS, WORD, numbers

# A sentence may fuse a few passages. Together they must hold this share of its content words.
MOST_FUSED, SUPPORT = 3, 0.8
# A passage that adds less is coincidence, and could vouch for any stray number.
LEAST_ADDED_WORDS = 2
# Another article is cited too if one of its sentences holds this share, and every number.
CORROBORATION = 0.6
# BART likes to end on "officials say", whether or not anyone did.
CLOSING_ATTRIBUTION = re.compile(r", [^,]{1,60} (?:says?|said)\.$")
ANY_ATTRIBUTION = re.compile(r"\b(?:says?|said|saying|told|according|report\w*|announc\w+|wrote|found)\b", re.I)


def names(text: str) -> set[str]:
    return {word.casefold() for word in WORD.findall(text) if word != word.lower()} - FUNCTION_WORDS


def support(sentence: str, dossier: Dossier) -> list[Line]:
    """The lines that the sentence is drawn from, then the best of each other article that agrees. Or none."""
    words, figures = dossier.concepts(sentence).words, numbers(sentence)
    if not words:
        return [line for line in dossier.lines if line.text.endswith(sentence)][:1]  # its dateline may be gone
    shared = Counter(line for word in words for line in dossier.holders.get(word, ()))
    closest = sorted(shared, key=lambda line: (-shared[line], line.text != sentence, line.place))
    drawn = drawn_from(words, closest)
    if len(words & set().union(*(line.concepts.words for line in drawn))) < SUPPORT * len(words):
        return []
    if not figures <= numbers(" ".join(line.text for line in drawn)):
        return []
    if CLOSING_ATTRIBUTION.search(sentence) and not ANY_ATTRIBUTION.search(drawn[0].text):
        return []
    # A name may stand for a pronoun of the passage, so anywhere in its article will do.
    context = " ".join(f"{line.text} {line.article.title or ''} {line.article.text}" for line in drawn).casefold()
    if not all(has_word(context, name) for name in names(sentence)):
        return []
    cited, agreeing = {line.article.id for line in drawn}, []
    for line in closest:
        if (
            shared[line] >= CORROBORATION * len(words)
            and line.article.id not in cited
            and figures <= numbers(line.text)
        ):
            cited.add(line.article.id)
            agreeing.append(line)
    return drawn + agreeing


def drawn_from(words: frozenset[str], closest: Sequence[Line]) -> list[Line]:
    drawn = list(closest[:1])
    while drawn and len(drawn) < MOST_FUSED and len(words := words - drawn[-1].concepts.words) >= LEAST_ADDED_WORDS:
        best = max(closest, key=lambda line: (len(words & line.concepts.words), line.article is drawn[0].article))
        if len(words & best.concepts.words) < LEAST_ADDED_WORDS:
            break
        drawn.append(best)
    return drawn


def has_word(text: str, word: str) -> bool:
    at = text.find(word)
    while at >= 0 and (text[at - 1 : at].isalnum() or text[at + len(word) : at + len(word) + 1].isalnum()):
        at = text.find(word, at + 1)
    return at >= 0
