"""The passages that support a sentence. One that has none is not published."""

import re
from collections import Counter
from collections.abc import Sequence

from endorsum.endorsement.dossier import Dossier, Line
from endorsum.english.attribution import Attribution, attribution_in, drops_a_hedge, is_plain_report
from endorsum.records import Citation, Origin, Role, Sentence
from endorsum.summary.check import Inference
from endorsum.summary.questions import Asking
from endorsum.text import FUNCTION_WORDS, WORD, content_stems, numbers, stem

# A sentence may fuse a few passages. Together they must hold this share of its content words.
MOST_FUSED = 4
SUPPORT = 0.62
# A passage that adds less is coincidence, unless what it adds is a name or a number.
LEAST_ADDED_WORDS = 2
# This many words of a passage are a claim, and no longer a name or a place.
CLAIM_WORDS = 4
ENTAILED = 0.87
# The check is asked whether another article agrees if one of its sentences holds this share of the words.
CORROBORATION = 0.65
MOST_ASKED_TO_AGREE = 3

PLAIN_OPENER = re.compile(r"\w+(?:ly|ing|ed|ever|ough|while)|Around|Despite|During|Many|Several|Now|Last|Both|Almost")


def support(sentence: str, dossier: Dossier) -> Asking[list[Line]]:
    """The lines that the sentence is drawn from, if they entail it. Otherwise none."""
    drawn = drawn_from(sentence, dossier)
    return drawn if drawn and (yield from is_entailed(sentence, drawn)) else []


def is_entailed(sentence: str, drawn: Sequence[Line]) -> Asking[bool]:
    if is_verbatim(sentence, drawn[0]):
        return True
    premise = " ".join(line.text for line in sorted(drawn, key=lambda line: line.place))
    verdict = yield Inference(premise, sentence)
    return verdict.entails >= ENTAILED


def cited(sentence: str, origin: Origin, drawn: Sequence[Line], dossier: Dossier) -> Asking[Sentence]:
    """With the lines that it is drawn from, and then one of each other article that entails it too."""
    citations = [citation(line, "drawn") for line in drawn]
    seen = {line.article.id for line in drawn}
    words = dossier.concepts(sentence).words
    asked = 0
    for line in closest_lines(sentence, dossier):
        if len(words & line.concepts.words) < CORROBORATION * len(words):
            break
        if line.article.id in seen or not numbers(sentence) <= numbers(line.text):
            continue
        seen.add(line.article.id)
        if is_verbatim(sentence, line):
            citations.append(citation(line, "agrees"))
        elif asked < MOST_ASKED_TO_AGREE and names(sentence, dossier) <= line.concepts.words:
            asked += 1
            if (yield Inference(line.text, sentence)).entails >= ENTAILED:
                citations.append(citation(line, "agrees"))
    return Sentence(sentence, origin, tuple(citations))


def cite_given(sentence: str, dossier: Dossier) -> Asking[Sentence]:
    """Another writer's sentence, with no citations if it has no support."""
    drawn = yield from support(sentence, dossier)
    return (yield from cited(sentence, "given", drawn, dossier)) if drawn else Sentence(sentence, "given", ())


def citation(line: Line, role: Role) -> Citation:
    return Citation(line.article.id, *line.span, role, line.original)


def is_verbatim(sentence: str, line: Line) -> bool:
    return spelling(sentence) in (spelling(line.text), spelling(line.original))


def spelling(text: str) -> str:
    return re.sub(r"[“”]|``|''", '"', text).replace("’", "'").replace("‘", "'")


def names(sentence: str, dossier: Dossier) -> set[str]:
    """The stems of its capitalised words, less a first word that is capitalised only for its place."""
    words = WORD.findall(sentence)
    if words and (words[0].lower() in dossier.spellings or PLAIN_OPENER.fullmatch(words[0])):
        del words[0]
    return {stem(word.casefold()) for word in words if word != word.lower() and len(word) > 1} - FUNCTION_WORDS


def closest_lines(sentence: str, dossier: Dossier) -> list[Line]:
    words = dossier.concepts(sentence).words
    pairs = dossier.concepts(sentence).pairs
    shared = Counter(line for word in words for line in dossier.holders.get(word, ()))

    def distance(line: Line) -> tuple[int, ...]:
        is_whole = shared[line] == len(words) and is_verbatim(sentence, line)
        return not is_whole, -shared[line], -len(pairs & line.concepts.pairs), line.place

    return sorted(shared, key=distance)


def drawn_from(sentence: str, dossier: Dossier) -> list[Line]:
    """The fewest lines that hold its words, names and numbers, and its speaker. Or none."""
    words = dossier.concepts(sentence).words
    if not words:
        return [line for line in dossier.lines if line.text == sentence][:1]
    closest = closest_lines(sentence, dossier)
    drawn = covering(sentence, closest, dossier)
    if drawn and is_verbatim(sentence, drawn[0]):
        return [] if is_bare_quotation(sentence, drawn[0]) else drawn
    held = set[str]().union(*(line.concepts.words for line in drawn))
    if len(words & held) < SUPPORT * len(words) or not names(sentence, dossier) <= held:
        return []
    if not numbers(sentence) <= numbers(" ".join(line.text for line in drawn)):
        return []
    return drawn if keeps_its_speaker(sentence, drawn, dossier) else []


def is_bare_quotation(sentence: str, line: Line) -> bool:
    """From the middle of somebody's words, with nothing to show that they are."""
    return line.starts_in_quotation and not re.search(r"[\"“”]|''", sentence)


def covering(sentence: str, closest: Sequence[Line], dossier: Dossier) -> list[Line]:
    drawn = list(closest[:1])
    missing = dossier.concepts(sentence).words
    while drawn and len(drawn) < MOST_FUSED and not is_verbatim(sentence, drawn[0]):
        missing -= drawn[-1].concepts.words
        missing_names = missing & names(sentence, dossier)
        # A number counts only beside the same word, or any passage could vouch for it.
        figures = {pair for pair in dossier.concepts(sentence).pairs if any(map(numbers, missing.intersection(pair)))}
        gains = {
            line: len(missing & line.concepts.words)
            + len(missing_names & line.concepts.words)
            + bool(figures & line.concepts.pairs)
            for line in closest
        }
        best = max(closest, key=lambda line: (gains[line], line.article is drawn[0].article))
        if gains[best] < LEAST_ADDED_WORDS:
            break
        drawn.append(best)
    return drawn


def keeps_its_speaker(sentence: str, drawn: Sequence[Line], dossier: Dossier) -> bool:
    """What a passage has somebody say, the sentence must have the same one say, and nobody else."""
    own = attribution_in(sentence)
    left = dossier.concepts(sentence).words
    for line in drawn:
        taken = left & line.concepts.words
        left -= taken
        theirs = Attribution(frozenset(), taken) if line.starts_in_quotation else attribution_in(line.text)
        least = CLAIM_WORDS if line is not drawn[0] else min(CLAIM_WORDS, len(taken) / 2)
        takes_their_claim = theirs is not None and len(taken & theirs.claim) >= max(least, len(taken) / 2)
        if theirs and takes_their_claim:
            is_kept = is_same_speaker(own, theirs, line, dossier) if own else is_plain_report(sentence, line.text)
            if not is_kept:
                return False
        lends_its_words = own is not None and len(taken & own.claim) >= max(least, len(own.claim) / 2)
        if own and lends_its_words and not theirs and own.speaker.isdisjoint(line.concepts.words):
            return False
    return not drops_a_hedge(sentence, drawn[0].text)


def is_same_speaker(own: Attribution, theirs: Attribution, line: Line, dossier: Dossier) -> bool:
    if not own.speaker:
        return not theirs.speaker
    if theirs.speaker:
        return own.shares_speaker(theirs)
    # "He said" means the one who was named last.
    context = content_stems(" ".join(each.text for each in dossier.before(line)[-2:]))
    return not own.speaker.isdisjoint(context | line.concepts.words)
