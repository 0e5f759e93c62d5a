"""What a released version stored opens whole."""

import shutil

import pytest

from endorsum import Summarizer
from endorsum.bart.hub import find_model
from endorsum.bart.model import Source
from endorsum.bart.weights import load_bart
from tests import tiny

RELEASED = tiny.ROOT / "tests" / "released"


def test_a_store_of_format_1_is_read_and_serves_as_the_night_before(night, tmp_path):
    from endorsum.config import DigestSettings
    from endorsum.digest.site import event_pages
    from endorsum.output.claims import owner_of
    from endorsum.output.store import Store
    from endorsum.output.tables import stored_sentences

    root = shutil.copytree(RELEASED / "store-1", tmp_path / "nights" / "monday")
    store = Store(root, owner_of(root))
    citations = [each for row in store.summaries() for sentence in stored_sentences(row) for each in sentence.citations]
    assert {each.role for each in citations} == {None}
    assert len(list(event_pages(store, DigestSettings(), 0))) == 3
    counts = night("tuesday", tiny.EVENTS[:1]).counts
    assert (counts["unchanged"], counts["summaries"]) == (3, 3)


def test_a_model_of_format_1_computes_and_reads_as_it_did():
    folder = RELEASED / "model-1"
    logits = load_bart(find_model(str(folder))).logits([Source([0, 5, 6, 2], [0, 2, 1, 0])], [[2, 0]])
    assert logits[1, :4].tolist() == pytest.approx([-1.7364, -0.0007, 3.5140, -1.5943], abs=1e-3)
    summarizer = Summarizer(settings={"check.model": None}, model=folder)
    settings = summarizer.settings
    assert (settings.words, settings.pseudo_document.openings, settings.composition.method) == (25, 0, "opening")
    assert summarizer.summarize(tiny.EVENTS[0]).text
