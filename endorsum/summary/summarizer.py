"""The Python interface: the same reading and the same stages as the job, without Ray."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias, overload

from endorsum.config import Settings
from endorsum.configs import load_settings
from endorsum.configs.trained import settings_with_model
from endorsum.endorsement.dossier import Dossier
from endorsum.english.sentences import sentences
from endorsum.english.story import find_boilerplate
from endorsum.errors import InputError
from endorsum.events.copies import originals
from endorsum.records import Article, Event, Rejection, Sentence, Summary
from endorsum.sources.fields import kind_of, read_text
from endorsum.sources.readings import read_event
from endorsum.sources.rules import Rules
from endorsum.summary.citations import cite_given
from endorsum.summary.pipeline import Pipeline
from endorsum.text import single_spaced

ArticleLike: TypeAlias = str | Article | Mapping[str, Any]
EventLike: TypeAlias = Event | Iterable[ArticleLike]

MAX_CITED_CHARACTERS = 100_000


class Summarizer:
    """Loads the models once, and remembers synopses from call to call.

    `config` is a name or a YAML file, and `settings` overrides it by dotted keys, as `--set` does.
    """

    def __init__(
        self,
        config: str | os.PathLike[str] | Settings = "default",
        settings: Mapping[str, Any] | None = None,
        *,
        words: int | None = None,
        model: str | os.PathLike[str] | None = None,
    ) -> None:
        self.settings = settings_with_model(config, settings, words=words, model=model)
        self.rules = Rules.of(self.settings)
        self.pipeline = Pipeline(self.settings)

    @overload
    def summarize(self, articles: Event | Iterable[ArticleLike], *, words: int | None = None) -> Summary: ...  # type: ignore[overload-overlap]

    @overload
    def summarize(self, articles: Iterable[EventLike], *, words: int | None = None) -> list[Summary]: ...

    def summarize(self, articles: Any, *, words: int | None = None) -> Summary | list[Summary]:
        """One summary for an event or its articles; a list of summaries for a list of events.

        An unusable article is listed in `Summary.rejected`. An event with no usable article raises
        `InputError` before any model runs.
        """
        words = load_settings(self.settings, words=words).words
        given = list(articles) if is_collection(articles) else [articles]
        holds_events = bool(given) and is_event(given[0])
        items = given if holds_events else [given]
        readings = (read(item, number, self.rules) for number, item in enumerate(items, 1))
        events, rejections = zip(*readings, strict=True)
        boilerplate = find_boilerplate(events)
        batches = self.pipeline.batches(events)
        written = (summary for batch in batches for summary in self.pipeline(batch, words, boilerplate))
        summaries = [replace(summary, rejected=rejected) for summary, rejected in zip(written, rejections, strict=True)]
        return summaries if holds_events and is_collection(articles) else summaries[0]

    def cite(self, text: str, articles: Event | Iterable[ArticleLike]) -> list[Sentence]:
        """The sentences of any text, each with the passages of `articles` that support it, or with none."""
        if not isinstance(text, str):
            raise InputError(f"the text to cite must be text, not {kind_of(text)}")
        if len(text) > MAX_CITED_CHARACTERS:
            raise InputError(f"the text to cite is over {MAX_CITED_CHARACTERS:,} characters")
        event, _ = read(articles if is_event(articles) else [articles], 1, self.rules)
        dossier = Dossier.of(originals(event))
        written = sentences(read_text("the text", text) or "")
        return self.pipeline.judge.finish(cite_given(single_spaced(each), dossier) for each in written)


def is_collection(item: object) -> bool:
    return isinstance(item, Iterable) and not isinstance(item, str | bytes | Mapping)


def is_event(item: object) -> bool:
    return is_collection(item) or isinstance(item, Event) or (isinstance(item, Mapping) and "articles" in item)


def read(item: Any, number: int, rules: Rules) -> tuple[Event, list[Rejection]]:
    record = {"articles": list(item)} if is_collection(item) else item
    _, event, rejections, _ = read_event(record, "", f"event {number}", rules)
    if event is None:
        raise InputError(f"nothing to summarize: {rejections[0]}")
    return event, rejections
