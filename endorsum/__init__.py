"""Endorsum: one short summary per news event, from the passages that its sources endorse in one another."""

from typing import TYPE_CHECKING

from endorsum.errors import EndorsumError
from endorsum.records import Article, Event, Summary

if TYPE_CHECKING:
    from endorsum.summary.summarizer import Summarizer

__all__ = ["Article", "EndorsumError", "Event", "Summarizer", "Summary"]
__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    # Imported on first use: torch takes seconds, which `--help` and the reading tasks should not pay.
    if name == "Summarizer":
        from endorsum.summary.summarizer import Summarizer

        return Summarizer
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
