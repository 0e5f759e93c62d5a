"""From the abstractor's sentences to the published ones. Each is cited, or gives way to the next candidate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from endorsum.config import CompositionSettings
from endorsum.endorsement.coverage import Concepts, Coverage
from endorsum.endorsement.dossier import Dossier, Line
from endorsum.records import Citation, Origin, Sentence
from endorsum.summary.citations import support
from endorsum.summary.length import closest_opening
from endorsum.summary.recency import is_overtaken
from endorsum.summary.wording import is_closed, is_statement, stands_alone, without_dateline
from endorsum.text import single_spaced, word_count

# A sentence repeats a fact when this share of its content words has been said.
REPEAT_SHARE = 0.6
# How far past its length a summary may run, as a share of it.
OVERRUN = 0.08
# The first sentence must tell the whole story, so length counts less against it.
OPENER_LENGTH_POWER = 0.5
# A check reads the whole event, so one of thousands of articles gets only so many.
MOST_CHECKS = 200


@dataclass(frozen=True)
class Draft:
    """A sentence, after those that it leans on."""

    sentences: Sequence[str]
    origin: Origin
    concepts: Concepts


def compose(
    written: Sequence[str], quotes: Sequence[str], dossier: Dossier, words: int, settings: CompositionSettings
) -> list[Sentence]:
    """`written` is the abstractor's, and `quotes` the pseudo-document, whose opening is the last resort."""
    most = sum(line.concepts.length for line in dossier.lines)
    if settings.method == "coverage":
        chosen = Composer(dossier, words, most).compose(written, quotes, settings.abstractor_share)
    else:
        chosen = opening(written, "abstractor", dossier, words)
    if 0 < sum(word_count(sentence.text) for sentence in chosen) <= most:
        return chosen
    return opening(quotes, "article", dossier, words)


def opening(texts: Sequence[str], origin: Origin, dossier: Dossier, words: int) -> list[Sentence]:
    grounded = [cited(text, origin, lines) for text in texts if (lines := support(text, dossier))]
    return grounded[: len(closest_opening([sentence.text for sentence in grounded], words))]


def cited(text: str, origin: Origin, lines: Sequence[Line]) -> Sentence:
    return Sentence(text, origin, tuple(Citation(line.article.id, *line.span) for line in lines))


class Composer:
    """Takes what happened first, and then whatever covers the most weight that is not yet covered."""

    def __init__(self, dossier: Dossier, words: int, most: int) -> None:
        self.dossier, self.words, self.most = dossier, words, most
        self.coverage = Coverage(dossier.weights)
        self.taken: list[tuple[Draft, list[list[Line]]]] = []
        self.length = self.checks = 0

    def compose(self, written: Sequence[str], quotes: Sequence[str], abstractor_share: float) -> list[Sentence]:
        dossier, own = self.dossier, list(self.drafts(written, "abstractor"))
        firsts = [next(lines).text for _, lines in groupby(dossier.lines, lambda line: line.article.id)]
        leads, others = (
            [draft for text in texts for draft in self.drafts([text], "article")] for texts in (firsts, quotes)
        )
        for candidate, synopsis in zip(dossier.candidates, dossier.synopses, strict=True):
            is_quoted = synopsis and " ".join(synopsis) in single_spaced(candidate.article.text)
            others += self.drafts(synopsis, "article" if is_quoted else "synopsis")
        # A lead that would not leave the abstractor its share opens only if nothing else can.
        short_leads = [draft for draft in leads if draft.concepts.length <= (1 - abstractor_share) * self.words]
        for openers in ([*own, *short_leads] if own else [], leads):
            self.fill(openers, 1, Coverage(dossier.lead_weights, OPENER_LENGTH_POWER))
        borrowed = sum(draft.concepts.length for draft, _ in self.taken if draft.origin != "abstractor")
        self.fill(own, borrowed + abstractor_share * self.words, self.coverage)
        self.fill([*own, *leads, *others], self.words, self.coverage)
        return self.publish()

    def drafts(self, sentences: Sequence[str], origin: Origin) -> Iterator[Draft]:
        run: list[str] = []
        for sentence in map(without_dateline, sentences):
            if not is_statement(sentence):
                run = []
            elif stands_alone(sentence) and is_closed(" ".join(run)):
                run = [sentence]
            elif run:
                run = [*run, sentence]
            if run and is_closed(text := " ".join(run)):
                yield Draft(run, origin, self.dossier.concepts(text))

    def fill(self, drafts: Sequence[Draft], length: float, ranking: Coverage) -> None:
        for place in ranking.by_gain([draft.concepts for draft in drafts]):
            if self.length >= length or self.checks >= MOST_CHECKS:
                break
            self.offer(drafts[place])

    def offer(self, draft: Draft) -> None:
        room = self.words - self.length
        limit = min(room + min(room, max(OVERRUN * self.words, 4)), self.most - self.length)
        parts = map(self.dossier.concepts, draft.sentences)
        if draft.concepts.length > limit or any(self.coverage.repeats(part, REPEAT_SHARE) for part in parts):
            return
        self.checks += 1
        sources = [support(sentence, self.dossier) for sentence in draft.sentences]
        pairs = zip(draft.sentences, sources, strict=True)
        if all(lines and not is_overtaken(sentence, lines, self.dossier) for sentence, lines in pairs):
            self.taken.append((draft, sources))
            self.coverage.add(draft.concepts)
            self.length += draft.concepts.length

    def publish(self) -> list[Sentence]:
        """After the first, in the order in which the sources report them."""
        rest = sorted(self.taken[1:], key=lambda taken: min(line.place for line in taken[1][0]))
        return [
            cited(text, draft.origin, lines)
            for draft, sources in self.taken[:1] + rest
            for text, lines in zip(draft.sentences, sources, strict=True)
        ]
