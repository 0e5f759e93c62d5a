"""From the abstractor's texts and the articles to the published sentences, each with its citations."""

from collections.abc import Sequence

from endorsum.endorsement.dossier import Dossier
from endorsum.endorsement.ledes import Ledes
from endorsum.endorsement.select import Passage
from endorsum.records import Origin, Sentence
from endorsum.summary.citations import cited, support
from endorsum.summary.length import closest_opening
from endorsum.summary.prose import Draft, length_of, write_prose
from endorsum.summary.questions import Asking
from endorsum.summary.topic import cover_topic

# A quote is no substitute once this share of its content words has been said.
SAID_SHARE = 0.6


def compose(
    method: str, beams: Sequence[Sequence[str]], document: Sequence[Passage], ledes: Ledes, words: int
) -> Asking[list[Sentence]]:
    dossier = ledes.dossier
    if method == "prose":
        drafts = yield from write_prose(beams, ledes, words)
    elif method == "coverage":
        drafts = yield from cover_topic(ledes, words)
    else:
        drafts = yield from papers_opening(beams[0] if beams else [], document, dossier, words)
    if not 0 < length_of(drafts) <= sum(line.concepts.length for line in dossier.lines):
        drafts = last_resort(ledes, words)
    sentences = []
    for draft in drafts:
        sentences.append((yield from cited(draft.text, draft.origin, draft.drawn, dossier)))
    return sentences


def papers_opening(
    written: Sequence[str], document: Sequence[Passage], dossier: Dossier, words: int
) -> Asking[list[Draft]]:
    """The abstractor's supported sentences, then a quote of the pseudo-document for each of the others."""
    drafts = yield from supported(written, "abstractor", dossier)
    said = frozenset[str]().union(*(dossier.concepts(draft.text).words for draft in drafts))
    lines = [passage.line for passage in document if passage.line]
    fresh = [line for line in lines if len(line.concepts.words & said) < SAID_SHARE * len(line.concepts.words)]
    substitutes = fresh[: len(written) - len(drafts)] if written else lines
    return opening([*drafts, *(Draft(line.text, "article", [line]) for line in substitutes)], words)


def supported(sentences: Sequence[str], origin: Origin, dossier: Dossier) -> Asking[list[Draft]]:
    drafts = []
    for sentence in sentences:
        drawn = yield from support(sentence, dossier)
        if drawn:
            drafts.append(Draft(sentence, origin, drawn))
    return drafts


def last_resort(ledes: Ledes, words: int) -> list[Draft]:
    """Where nothing passes the checks: the best lede alone or, with none, how the likeliest article begins."""
    if ledes.best_first:
        return [Draft(ledes.best_first[0].text, "article", ledes.best_first[:1])]
    stories = [story for story in ledes.dossier.stories.values() if story]
    story = max(stories, key=lambda story: ledes.score(story[0].text))
    return opening([Draft(line.text, "article", [line]) for line in story[:words]], words)


def opening(drafts: list[Draft], words: int) -> list[Draft]:
    return drafts[: len(closest_opening([draft.text for draft in drafts], words))]
