"""A summary of a long topic: the articles' sentences, trimmed, that together cover the most endorsed concepts."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from endorsum.endorsement.antecedents import assumed_words
from endorsum.endorsement.coverage import Coverage
from endorsum.endorsement.dossier import Dossier, Line
from endorsum.endorsement.ledes import Ledes
from endorsum.endorsement.selection import Choices, best_cover
from endorsum.english.attribution import attribution_in
from endorsum.english.trimming import without_asides, without_source
from endorsum.english.wording import can_open
from endorsum.summary.citations import is_entailed
from endorsum.summary.prose import OPENER_SHARE, Draft
from endorsum.summary.questions import Asking
from endorsum.summary.recency import is_overtaken
from endorsum.summary.repeats import repeats_meaning, repeats_words

CANDIDATE_LINES = 50
OVERRUN = 0.04
ROUNDS = 5
# A report needs no "officials said" if another article states this share of its words as fact.
CONFIRMED = 0.5


def cover_topic(ledes: Ledes, words: int) -> Asking[list[Draft]]:
    """The models are slow, so they see only what is chosen. What they turn down is ruled out, and it chooses again."""
    dossier = ledes.dossier
    drafts = list(candidates(dossier))
    openers = [place for place, draft in enumerate(drafts) if opens(draft, ledes)]
    choices = rules(drafts, openers, dossier)
    concepts = [dossier.concepts(draft.text) for draft in drafts]
    kept: list[int] = []
    for _ in range(ROUNDS if openers else 0):
        chosen = best_cover(concepts, dossier.weights, words * (1 + OVERRUN), choices)
        ordered = in_order(chosen, openers, drafts, ledes)
        kept = yield from passing(ordered, drafts, choices, dossier)
        if kept == ordered:
            break
    return [drafts[place] for place in in_order(kept, openers, drafts, ledes)]


def candidates(dossier: Dossier) -> Iterator[Draft]:
    coverage = Coverage(dossier.weights)
    distinct = {line.text: line for line in dossier.lines if not line.starts_in_quotation}  # the latest of equals
    ranked = sorted(distinct.values(), key=lambda line: -coverage.gain(line.concepts))
    lines = [line for line in ranked[: 4 * CANDIDATE_LINES] if can_open(without_asides(line.text))][:CANDIDATE_LINES]
    for line in lines:
        forms = [line.text, without_asides(line.text)]
        if is_confirmed(line, dossier):
            forms += list(map(without_source, forms))
        yield from (Draft(text, "article", [line]) for text in dict.fromkeys(forms) if can_open(text))


def is_confirmed(line: Line, dossier: Dossier) -> bool:
    bare = without_source(line.text)
    words = dossier.concepts(bare).words
    others = (each for each in dossier.lines if each.article is not line.article)
    alike = (each for each in others if len(words & each.concepts.words) >= CONFIRMED * len(words))
    return bare != line.text and any(attribution_in(each.text) is None for each in alike)


def assumed(draft: Draft, dossier: Dossier) -> list[frozenset[str]]:
    return assumed_words(draft.text, draft.drawn[0], dossier)


def opens(draft: Draft, ledes: Ledes) -> bool:
    return ledes.share_of_best(draft.text) >= OPENER_SHARE and not assumed(draft, ledes.dossier)


def rules(drafts: Sequence[Draft], openers: Sequence[int], dossier: Dossier) -> Choices:
    """One sentence says what happened, none repeats another's words, and each has its antecedents."""
    choices = Choices(at_least_one=[openers])
    for (one, first), (other, second) in combinations(enumerate(drafts), 2):
        texts = sorted([first.text, second.text], key=len)
        if first.drawn == second.drawn or repeats_words(texts[0], texts[1:], dossier):
            choices.at_most_one.append((one, other))
    assumptions = [assumed(draft, dossier) for draft in drafts]
    introduced = [
        dossier.concepts(draft.text).words.difference(*own) for draft, own in zip(drafts, assumptions, strict=True)
    ]
    for place, own in enumerate(assumptions):
        for words in own:
            choices.needs_one_of.append((place, [at for at, each in enumerate(introduced) if each & words]))
    return choices


def in_order(chosen: Sequence[int], openers: Sequence[int], drafts: Sequence[Draft], ledes: Ledes) -> list[int]:
    """The best opener, and then as the sources report them, but never before an antecedent."""
    dossier = ledes.dossier
    firsts = [place for place in chosen if place in openers]
    if not firsts:
        return []
    ordered = [max(firsts, key=lambda place: ledes.score(drafts[place].text))]
    left = sorted(set(chosen) - set(ordered), key=lambda place: drafts[place].drawn[0].place)
    while True:
        said = frozenset[str]().union(*(dossier.concepts(drafts[place].text).words for place in ordered))
        ready = [place for place in left if all(said & words for words in assumed(drafts[place], dossier))]
        if not ready:
            return ordered
        ordered.append(ready[0])
        left.remove(ready[0])


def passing(ordered: Sequence[int], drafts: Sequence[Draft], choices: Choices, dossier: Dossier) -> Asking[list[int]]:
    """Those that pass the checks. `choices` gains a rule against each fault."""
    kept: list[int] = []
    for place in ordered:
        draft = drafts[place]
        is_true = yield from is_entailed(draft.text, draft.drawn)
        if not is_true or (yield from is_overtaken(draft.text, draft.drawn, dossier)):
            choices.needs_one_of.append((place, []))
            continue
        for earlier in kept:
            if (yield from repeats_meaning(draft.text, [drafts[earlier].text])):
                choices.at_most_one.append((earlier, place))
                break
        else:
            kept.append(place)
    return kept
