"""Which of a record's columns holds which field of an article."""

import math
import re
from collections.abc import Mapping
from functools import lru_cache

from endorsum.errors import InputError
from endorsum.records import Article, Event
from endorsum.sources.fields import kind_of

Columns = Mapping[str, str]  # the user's column for a field

# In order of preference. Letter case, spaces, hyphens and underscores do not matter.
USUAL_NAMES = {
    "text": "text maintext fulltext articletext articlebody body bodytext content plaintext article document story",
    "title": "title headline",
    "time": "time datepublish datepublished published publishedat publisheddate publishdate publishedtime "
    "publicationdate pubdate date datetime timestamp",
    "url": "url link uri articleurl weburl canonicalurl sourceurl",
    "id": "id articleid docid uuid guid",
    "event_id": "eventid",
}


@lru_cache(1024)
def plain(name: object) -> str:
    return re.sub(r"[\s_\-\ufeff]", "", str(name)).lower()


def names_of(field: str, columns: Columns) -> list[str]:
    return [plain(columns[field])] if field in columns else USUAL_NAMES[field].split()


def fields_of(record: object, what: str) -> dict[str, object]:
    """The fields that have a value, by plain name. pandas writes a missing value as NaN."""
    fields = vars(record) if isinstance(record, Article | Event) else record
    if not isinstance(fields, Mapping):
        raise InputError(f"{what} must be an object, not {kind_of(record)}")
    present = {key: value for key, value in fields.items() if not is_missing(value)}
    # A name that is already plain wins over its other spellings.
    return {plain(key): value for key, value in present.items()} | {k: v for k, v in present.items() if plain(k) == k}


def is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def article_fields(fields: Mapping[str, object], columns: Columns) -> dict[str, object]:
    """Each field's first column that is not blank."""
    found = {}
    for field in USUAL_NAMES:
        names = [name for name in names_of(field, columns) if name in fields or "." in name]
        if values := [value for name in names if (value := look_up(fields, name)) is not None]:
            found[field] = next((each for each in values if not isinstance(each, str) or each.strip()), "")
    return found


def look_up(fields: Mapping[str, object], name: str) -> object:
    """A name with dots leads into objects."""
    if name in fields or "." not in name:
        return fields.get(name)
    outer, _, inner = name.partition(".")
    return look_up(fields_of(fields[outer], ""), inner) if isinstance(fields.get(outer), Mapping) else None


def no_text_column(columns: Columns) -> str:
    if "text" in columns:
        return f"no column {columns['text']!r}, which input.columns names"
    return "no column such as text, content or body; name it with --set 'input.columns={text: NAME}'"
