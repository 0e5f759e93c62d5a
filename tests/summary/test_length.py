import pytest

from endorsum.summary.length import closest_opening, whole_sentences

FIVES = ["One two three four five."] * 6


@pytest.mark.parametrize(("words", "count"), [(1, 1), (7, 1), (8, 2), (16, 3), (100, 6)])
def test_the_opening_nearest_to_the_target(words, count):
    assert len(closest_opening(FIVES, words)) == count


def test_a_summary_does_not_end_inside_a_quotation():
    assert len(closest_opening(["It sank.", 'She said: "We ran.', 'We were cold."'], 7)) == 3


def test_a_quotation_that_never_closes_does_not_shorten_the_summary():
    assert len(closest_opening(["It sank.", '"We ran.', *FIVES], 30)) == 7


@pytest.mark.parametrize(
    ("text", "was_cut", "expected"),
    [
        ('It sank. "We ran."', False, ["It sank.", '"We ran."']),
        ('It was "cold" He felt "safe"', False, ['It was "cold."', 'He felt "safe."']),
        ("He called it ''cold'' Nine left.", False, ["He called it ''cold.''", "Nine left."]),
        ("It sank. Nine people were", False, ["It sank."]),
        ("It sank. Help came from the U.S.", True, ["It sank."]),
        ("Nine people were", True, []),
    ],
)
def test_a_sentence_cut_short_is_dropped(text, was_cut, expected):
    assert whole_sentences(text, "", was_cut) == expected


def test_a_doubled_stop_is_mended_and_an_ellipsis_is_not():
    assert whole_sentences("He died, officials say..", "", was_cut=False) == ["He died, officials say."]
    assert whole_sentences("It went on...", "", was_cut=False) == ["It went on..."]


def test_a_name_after_a_quotation_starts_a_sentence_unless_the_source_has_it_there():
    text = 'Joe "Tiny" Ilves sang "Low Tide" Ilves then left.'
    assert whole_sentences(text, "Joe “Tiny” Ilves sang.", False) == [
        'Joe "Tiny" Ilves sang "Low Tide."',
        "Ilves then left.",
    ]
