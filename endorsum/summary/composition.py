"""From the abstractor's sentences to the published ones. Each is cited, or gives way to the next candidate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from endorsum.config import CompositionSettings
from endorsum.endorsement.coverage import Concepts, Coverage
from endorsum.endorsement.dossier import Dossier, Line
from endorsum.records import Citation, Origin, Sentence
from endorsum.summary.antecedents import assumed_words
from endorsum.summary.citations import support
from endorsum.summary.length import closest_opening
from endorsum.summary.recency import is_overtaken, tolls
from endorsum.summary.wording import is_closed, is_statement, stands_alone, without_dateline
from endorsum.text import single_spaced, word_count

# A sentence repeats a fact when this share of its content words has been said.
REPEAT_SHARE = 0.6
# It also does when it holds this share of an earlier sentence's.
RETOLD_SHARE = 0.7
# Leads all tell what happened, in their own words, so for another lead this share of the first sentence's is enough.
LEAD_SHARE = 0.4
# How far past its length a summary may run, as a share of it.
OVERRUN = 0.08
# The first sentence must tell the whole story, so length counts less against it.
OPENER_LENGTH_POWER = 0.5
# It says what happened if it has this share of the best lead's weight.
OPENER_SHARE = 1 / 3
# A check reads the whole event, so one of thousands of articles gets only so many.
MOST_CHECKS = 200


@dataclass(frozen=True)
class Draft:
    """A sentence, after those that it leans on."""

    sentences: Sequence[str]
    origin: Origin
    concepts: Concepts


@dataclass(frozen=True)
class Choice:
    """A draft, the lines that support each of its sentences, and the words that must come before it."""

    draft: Draft
    sources: Sequence[Sequence[Line]]
    assumed: set[str]

    @property
    def articles(self) -> set[str]:
        return {line.article.id for lines in self.sources for line in lines}


def compose(
    written: Sequence[str], quotes: Sequence[str], dossier: Dossier, words: int, settings: CompositionSettings
) -> list[Sentence]:
    """`written` is the abstractor's, and `quotes` the pseudo-document, whose opening is the last resort."""
    most = sum(line.concepts.length for line in dossier.lines)
    if settings.method == "coverage":
        chosen = Composer(dossier, words, most).compose(written, quotes, settings.abstractor_share)
    else:
        chosen = opening(with_substitutes(written, quotes, dossier), words)
    if 0 < sum(word_count(sentence.text) for sentence in chosen) <= most:
        return chosen
    return opening(grounded(quotes, "article", dossier), words)


def grounded(texts: Sequence[str], origin: Origin, dossier: Dossier) -> list[Sentence]:
    return [cited(text, origin, lines) for text in map(without_dateline, texts) if (lines := support(text, dossier))]


def with_substitutes(written: Sequence[str], quotes: Sequence[str], dossier: Dossier) -> list[Sentence]:
    """The abstractor's grounded sentences, then a quote for each of the others."""
    sentences, said = grounded(written, "abstractor", dossier), Coverage({})
    for sentence in sentences:
        said.add(dossier.concepts(sentence.text))
    fresh = [quote for quote in quotes if not said.repeats(dossier.concepts(quote), REPEAT_SHARE)]
    return sentences + grounded(fresh[: len(written) - len(sentences)], "article", dossier)


def opening(sentences: list[Sentence], words: int) -> list[Sentence]:
    return sentences[: len(closest_opening([sentence.text for sentence in sentences], words))]


def cited(text: str, origin: Origin, lines: Sequence[Line]) -> Sentence:
    return Sentence(text, origin, tuple(Citation(line.article.id, *line.span) for line in lines))


class Composer:
    """Takes what happened first, and then whatever covers the most weight that is not yet covered."""

    def __init__(self, dossier: Dossier, words: int, most: int) -> None:
        self.dossier, self.words, self.most = dossier, words, most
        self.coverage = Coverage(dossier.weights)
        self.taken: list[Choice] = []
        self.cited: set[str] = set()
        self.length = self.checks = 0

    def compose(self, written: Sequence[str], quotes: Sequence[str], abstractor_share: float) -> list[Sentence]:
        dossier, own = self.dossier, list(self.drafts(written, "abstractor"))
        firsts = [line.text for line in dossier.leads]
        leads, others = (
            [draft for text in texts for draft in self.drafts([text], "article")] for texts in (firsts, quotes)
        )
        for candidate, synopsis in zip(dossier.candidates, dossier.synopses, strict=True):
            is_quoted = synopsis and " ".join(synopsis) in single_spaced(candidate.article.text)
            others += self.drafts(synopsis, "article" if is_quoted else "synopsis")
        ranking = Coverage(dossier.lead_weights, OPENER_LENGTH_POWER)
        least = OPENER_SHARE * max((ranking.gain(draft.concepts) for draft in leads), default=0)
        # A lead that would not leave the abstractor its share opens only if nothing else says what happened.
        short_leads = [draft for draft in leads if draft.concepts.length <= (1 - abstractor_share) * self.words]
        telling = [draft for draft in [*own, *short_leads] if own and ranking.gain(draft.concepts) >= least]
        for openers in (telling, leads):
            self.fill(openers, 1, ranking)
        borrowed = sum(each.draft.concepts.length for each in self.taken if each.draft.origin != "abstractor")
        self.fill(own, borrowed + abstractor_share * self.words, self.coverage)
        self.fill([*own, *leads, *others], self.words, self.coverage)
        return list(self.publish())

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
        if draft.concepts.length > limit or any(map(self.repeats, draft.sentences)):
            return
        self.checks += 1
        if (choice := self.checked(draft)) and self.follows(choice) and not self.opens_again(choice):
            self.taken.append(choice)
            self.coverage.add(draft.concepts)
            self.cited |= choice.articles
            self.length += draft.concepts.length

    def follows(self, choice: Choice) -> bool:
        """Whether its antecedents have been said, and a word or an article ties it to the rest."""
        is_tied = choice.draft.concepts.words & self.coverage.words or choice.articles & self.cited
        return choice.assumed <= self.coverage.words and bool(is_tied or not self.taken)

    def opens_again(self, choice: Choice) -> bool:
        if not self.taken or set(choice.sources[0]).isdisjoint(self.dossier.leads):
            return False
        words, first = (self.dossier.concepts(each.draft.sentences[0]).words for each in (choice, self.taken[0]))
        return len(words & first) >= LEAD_SHARE * len(words)

    def repeats(self, sentence: str) -> bool:
        """A second death toll counts, since it reads as a contradiction of the first."""
        concepts, said = self.dossier.concepts(sentence), [each for c in self.taken for each in c.draft.sentences]
        earlier = (self.dossier.concepts(each).words for each in said)
        return (
            self.coverage.repeats(concepts, REPEAT_SHARE)
            or any(len(words & concepts.words) >= RETOLD_SHARE * len(words) for words in earlier)
            or bool(tolls(sentence) and any(map(tolls, said)))
        )

    def checked(self, draft: Draft) -> Choice | None:
        dossier, sources, assumed, said = self.dossier, [], set[str](), set[str]()
        for sentence in draft.sentences:
            lines = support(sentence, dossier)
            if not lines or is_overtaken(sentence, lines, dossier):
                return None
            sources.append(lines)
            assumed |= set(assumed_words(sentence, lines[0], dossier)) - said
            said |= dossier.concepts(sentence).words
        return Choice(draft, sources, assumed)

    def publish(self) -> Iterator[Sentence]:
        """After the first, in the order in which the sources report them, but never before an antecedent."""
        left = self.taken[:1] + sorted(self.taken[1:], key=lambda choice: min(line.place for line in choice.sources[0]))
        said: set[str] = set()
        while left:
            left.remove(choice := next(each for each in left if each.assumed <= said))
            said |= choice.draft.concepts.words
            for text, lines in zip(choice.draft.sentences, choice.sources, strict=True):
                yield cited(text, choice.draft.origin, lines)
