"""Reading summaries and references. Any fault is an error here: a score must not quietly cover fewer events."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from endorsum.errors import InputError
from endorsum.output.claims import owner_of
from endorsum.output.store import Store, is_output
from endorsum.sources.columns import fields_of
from endorsum.sources.files import find_files
from endorsum.sources.formats import read_records
from endorsum.sources.pieces import Piece
from endorsum.sources.references import Fields, id_in, references_in, short_text
from endorsum.sources.rules import NO_RULES, Rules
from endorsum.storage import locate

Value = TypeVar("Value")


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
        for where, record in read_records(Piece(file), rules.columns):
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


def summary_in(fields: Fields) -> str:
    if "summary" not in fields:
        raise InputError("no summary field")
    return short_text("summary", fields["summary"])
