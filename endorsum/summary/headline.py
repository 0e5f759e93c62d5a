"""The title that best says what the summary does."""

from collections.abc import Collection, Sequence

from endorsum.endorsement.dossier import Dossier
from endorsum.english.states import tolls
from endorsum.english.titles import bare_title, tells_news
from endorsum.summary.check import Inference
from endorsum.summary.questions import Asking
from endorsum.summary.recency import CONTRADICTED
from endorsum.text import content_stems

# A title counts as this long at least, so that one shared word does not beat a whole headline.
SHORTEST_TITLE = 5
# The summary must have this share of its words.
LEAST_SHARED = 0.3
MOST_TRIED = 3


def choose_headline(sentences: Sequence[str], dossier: Dossier, opinions: Collection[str] = ()) -> Asking[str | None]:
    summary = " ".join(sentences)
    said = content_stems(summary)
    said_first = content_stems(sentences[0])

    def shared(title: str) -> float:
        words = content_stems(title)
        return (len(words & said) + len(words & said_first)) / 2 / max(len(words), SHORTEST_TITLE)

    # Latest first, so that it wins a tie.
    articles = [each.article for each in reversed(dossier.candidates) if each.article.id not in opinions]
    titles = dict.fromkeys(dossier.with_days_named(bare_title(each), each) for each in articles)
    fitting = [title for title in titles if tells_news(title) and is_about(title, said) and has_toll(title, summary)]
    for title in sorted(fitting, key=shared, reverse=True)[:MOST_TRIED]:
        if (yield Inference(sentences[0], title)).contradicts < CONTRADICTED:
            return title
    return None


def is_about(title: str, said: frozenset[str]) -> bool:
    words = content_stems(title)
    return len(words & said) >= LEAST_SHARED * len(words) > 0


def has_toll(title: str, summary: str) -> bool:
    """Whether the two give the same death toll, if both give one."""
    own = tolls(title.lower())
    return not own or not tolls(summary) or own[0] == tolls(summary)[0]
