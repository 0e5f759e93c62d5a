import pytest

from endorsum.endorsement.ledes import Ledes
from endorsum.summary.check import Verdict
from endorsum.summary.recency import current_reports, is_overtaken
from tests import tiny


def overtakes(early, late, **options):
    dossier = tiny.dossier(early, late)
    return tiny.finish(is_overtaken(early, dossier.lines[:1], dossier), **options)


def current(*texts, **options):
    return [line.text for line in tiny.finish(current_reports(Ledes(tiny.dossier(*texts))), **options).dossier.lines]


@pytest.mark.parametrize(
    ("early", "late"),
    [
        ("The storm killed at least 12 people on the coast.", "The storm on the coast killed 40, officials said."),
        ("The storm killed at least 12 people on the coast.", "Five people died in the storm on the coast."),
        ("Floods have closed 15 schools in the valley.", "Floods have now closed 32 schools in the valley."),
        ("Members are likely to grant citizenship to Ruth Ilves.", "Members granted Ruth Ilves citizenship at noon."),
        ("The cyclone is expected to hit the northern coast.", "The cyclone hit the northern coast at dawn."),
        ("A boy of seven is missing near Lake Orlen.", "A boy of seven was found safe near Lake Orlen."),
    ],
)
def test_the_later_report_wins_against_a_majority(early, late):
    assert overtakes(early, late)
    assert current(early, f"{early} Rain fell all night.", late) == [late]


@pytest.mark.parametrize(
    ("early", "late"),
    [
        ("The storm killed 12 people in Texas.", "In 1900 a hurricane killed 8,000 people."),
        ("The storm killed 12 people in Texas.", "The storm killed twelve people in Texas."),
        (
            "The Senate will vote on the budget bill on Friday.",
            "A pizza shop sent lunch to staff at Senate budget talks.",
        ),
        ("The crash killed 3 people on Monday.", "It killed a 45 year old man."),
        ("The crash killed 3 people on Monday.", "A driver was killed on March 14."),
        ("The president will visit Paris on Friday.", "The president plans a visit to Paris on Friday."),
    ],
)
def test_a_later_report_of_something_else_overtakes_nothing(early, late):
    assert not overtakes(early, late)
    assert current(early, late)[0] == early


def test_what_no_rule_sees_is_left_to_the_check():
    early, late = "The court jailed Ruth Ilves for fraud.", "The court cleared Ruth Ilves of fraud."
    assert current(early, late) == [early, late]
    assert current(early, late, check=lambda _: [Verdict(0, 1)]) == [late]


def test_a_part_of_the_toll_does_not_replace_the_event():
    texts = ["Bombs in Colombo killed 359 people.", "Two brothers killed in the Colombo bombs were buried at home."]
    assert current(*texts) == texts
