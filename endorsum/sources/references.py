"""An event's id and its reference summaries, for scoring and for training."""

from collections.abc import Iterator, Mapping

from endorsum.errors import InputError
from endorsum.records import Rejection
from endorsum.sources.columns import fields_of
from endorsum.sources.fields import kind_of, read_text
from endorsum.sources.formats import read_records
from endorsum.sources.pieces import Piece
from endorsum.sources.readings import given_id, read_event
from endorsum.sources.rules import Rules
from endorsum.text import WORD

Fields = Mapping[str, object]

# Far above any summary. ROUGE-L's time grows with the product of two lengths.
MAX_CHARACTERS = 20_000


def read_piece_references(
    piece: Piece, rules: Rules, optional: bool = False
) -> Iterator[tuple[str, list[str]] | Rejection]:
    """With `optional`, a record that has no references is passed over."""
    for where, record in read_records(piece, rules.columns):
        try:
            if isinstance(record, InputError):
                raise record
            fields = fields_of(record, "a record")
            is_event = "articles" in fields or "document" in fields  # a lone article's summary is its teaser
            if (is_event and (fields.get("references") or fields.get("summary"))) or not optional:
                yield id_in(fields, rules), references_in(fields)
        except InputError as error:
            yield Rejection(str(piece.file.path), where, str(error))


def id_in(fields: Fields, rules: Rules) -> str:
    """Without one of its own, an event has the id that `summarize` derives."""
    if event_id := given_id(fields):
        return event_id
    if event := read_event(fields, "", "", rules).event:
        return event.id
    raise InputError("no event_id field")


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
