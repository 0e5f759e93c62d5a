"""Reading summaries and references. Any fault is an error here: a score must not quietly cover fewer events."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from endorsum.errors import InputError
from endorsum.output.claims import owner_of
from endorsum.output.store import Store, is_output
from endorsum.sources.columns import fields_of
from endorsum.sources.fields import kind_of, read_label, read_text
from endorsum.sources.files import find_files
from endorsum.sources.json_records import read_json_lines
from endorsum.sources.pieces import Piece
from endorsum.sources.readings import read_event
from endorsum.sources.rules import NO_RULES, Rules
from endorsum.storage import locate
from endorsum.text import WORD

Value = TypeVar("Value")
Fields = Mapping[str, object]

# Far above any summary. ROUGE-L's time grows with the product of two lengths.
MAX_CHARACTERS = 20_000


def read_summaries(source: str, event_ids: Sequence[str]) -> list[str]:
    """The summary of each event, from an OUTPUT or from JSON Lines."""
    root = locate(source)
    if root.is_dir() and (fingerprint := owner_of(root)):
        summaries = {row["event_id"]: row["summary"] for row in Store(root, fingerprint).summaries()}
    else:
        summaries = by_event(source, summary_in)
    if missing := [each for each in event_ids if each not in summaries]:
        raise InputError(
            f"{source} has no summary for {len(missing)} of the {len(event_ids)} events, the first being {missing[0]!r}"
        )
    return [summaries[each] for each in event_ids]


def read_references(source: str, rules: Rules = NO_RULES) -> dict[str, list[str]]:
    if references := by_event(source, references_in, rules):
        return references
    raise InputError(f"{source} holds no events")


def by_event(source: str, value_in: Callable[[Fields], Value], rules: Rules = NO_RULES) -> dict[str, Value]:
    values: dict[str, Value] = {}
    files = find_files(source, is_output)[0]
    for file in [each for each in files if each.format in (None, "json", "jsonl")] or files:
        for where, record in read_json_lines(Piece(file)):
            try:
                if isinstance(record, InputError):
                    raise record
                fields = fields_of(record, "a line")
                if (event_id := id_in(fields, rules)) in values:
                    raise InputError(f"an earlier line has the event id {event_id!r}")
                values[event_id] = value_in(fields)
            except InputError as error:
                raise InputError(f"{file.path}, {where}: {error}") from None
    return values


def id_in(fields: Fields, rules: Rules) -> str:
    """Without one of its own, an event has the id that `summarize` derives."""
    if event_id := read_label("id", fields.get("id", fields.get("eventid"))):
        return event_id
    if event := read_event(fields, "", "", rules).event:
        return event.id
    raise InputError("no event_id field")


def summary_in(fields: Fields) -> str:
    if "summary" not in fields:
        raise InputError("no summary field")
    return short_text("summary", fields["summary"])


def references_in(fields: Fields) -> list[str]:
    given = fields.get("references", fields.get("summary", []))  # WCEP's name
    if not isinstance(given, list | str):
        raise InputError(f"references must be a list of texts, not {kind_of(given)}")
    references = [short_text("a reference", each) for each in ([given] if isinstance(given, str) else given)]
    if not references or not all(map(WORD.search, references)):
        raise InputError("a reference is empty" if references else "no references")
    return references


def short_text(name: str, value: object) -> str:
    text = read_text(name, value) or ""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{name} is over {MAX_CHARACTERS:,} characters")
    return text
