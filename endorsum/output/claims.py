"""Which run a folder belongs to. pyarrow has no conditional write, so runs settle it by looking for one another."""

import json
import random
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from endorsum.errors import OutputError
from endorsum.storage import Location, matching, publish

CLAIM = "fingerprint.json"
BID = ".endorsum-bid-"
BIDS, LONGEST_PAUSE = 8, 1.0


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def claim_on(root: Location) -> dict[str, Any] | None:
    try:
        claim = json.loads((root / CLAIM).read_bytes())
    except (OSError, ValueError):
        return None
    return claim if isinstance(claim, dict) and claim.keys() >= {"endorsum_format", "fingerprint"} else None


def owner_of(root: Location) -> str | None:
    return claim["fingerprint"] if (claim := claim_on(root)) else None


@contextmanager
def sole_bidder(root: Location, fingerprint: str, drafts: Location, overwrite: bool) -> Iterator[None]:
    """Held while the claim is changed. Each run bids before it looks, so of two at least one sees the other.

    Twins may bid together. A bid that a crash left stops only other fingerprints, and `overwrite` removes it.
    """
    ours = f"{BID}{fingerprint}-"
    for tries_left in reversed(range(BIDS + overwrite)):
        publish(bid := root / f"{ours}{uuid.uuid4().hex}", b"", drafts)
        try:
            bids = matching(root, f"{BID}*")
            if all(name.startswith(ours) for name in bids) or (overwrite and not tries_left):
                yield
                for name in bids:
                    (root / name).unlink(missing_ok=True)
                return
        finally:
            bid.unlink(missing_ok=True)
        time.sleep(random.uniform(0, LONGEST_PAUSE))
    raise taken(root)


def taken(root: Location) -> OutputError:
    return OutputError(
        f"{root} holds the results of another input or other settings; "
        "choose another folder, or pass --overwrite to replace them"
    )
