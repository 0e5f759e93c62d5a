"""Finding the event that kills its worker. A worker notes what it takes on, and its successor reads the note."""

import json
from collections import Counter
from collections.abc import Sequence

from endorsum.errors import ClusterError
from endorsum.records import Event
from endorsum.staging.spool import Spool

# One death proves nothing, for nodes are lost too.
DEATHS_IN_COMPANY, DEATHS_ALONE, DEATHS_AT_START = 2, 2, 4


class Deaths:
    """For each worker that died on a part, the ids of the events that it held.

    They count within one `run` only, for a driver's death takes its workers along, and is no event's fault.
    """

    def __init__(self, spool: Spool, run: int, part: int) -> None:
        self.store, self.path = spool.store, spool.path("deaths", run, part)
        self.held: list[list[str]] = json.loads(self.path.read_bytes()) if self.path.exists() else []
        if self.held[-DEATHS_AT_START:] == [[]] * DEATHS_AT_START:
            raise ClusterError(
                f"{DEATHS_AT_START} workers in a row died while loading, perhaps for lack of memory. "
                "Finished parts are kept; the same command resumes"
            )
        self.are_suspicious = len(self.held) >= DEATHS_IN_COMPANY
        self.alone = Counter(ids[0] for ids in self.held[DEATHS_IN_COMPANY:] if len(ids) == 1)
        self.killers = {name for name, deaths in self.alone.items() if deaths >= DEATHS_ALONE}

    def take_on(self, events: Sequence[Event]) -> None:
        self.store.replace(self.path, json.dumps([*self.held, [event.id for event in events]]).encode())

    def groups(self, batch: Sequence[Event]) -> list[list[Event]]:
        """The batch without its killers: whole or, after deaths that they do not explain, one event at a time."""
        rest = {event.id: event for event in batch if event.id not in self.killers}
        unexplained = [ids for ids in self.held if self.killers.isdisjoint(ids) and not rest.keys().isdisjoint(ids)]
        if len(unexplained) < DEATHS_IN_COMPANY:
            return [list(rest.values())] if rest else []
        return [[rest[name]] for name in sorted(rest, key=lambda name: -self.alone[name])]
