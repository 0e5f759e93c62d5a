import re

import pytest
import yaml

from endorsum.config import Settings
from endorsum.configs import NAMED, load_settings, parse_assignments, setting_kinds
from endorsum.errors import SettingError
from tests import tiny

KEYS = [key for key, _ in setting_kinds(Settings)]
BESIDE_THE_METHOD = (
    "input.",
    "events.",
    "digest.",
    "training.",
    "trainer.",
    "runtime.",
    "abstractor.min_",
    "abstractor.max_",
)


def test_layers(tmp_path):
    (tmp_path / "mine.yaml").write_text("base: paper\nwords: 80\nalignment:\n  delta: 0.9\nvotes.pattern: sequential\n")
    overrides = parse_assignments(["abstractor.lambdas=[1,0,0]", "alignment.layer=null", "words=70"])
    settings = load_settings(tmp_path / "mine.yaml", overrides, words=100, model=tmp_path)
    assert (settings.synopsis.beams, settings.alignment.delta, settings.votes.pattern) == (4, 0.9, "sequential")
    assert (settings.abstractor.lambdas, settings.alignment.layer, settings.words) == ((1.0, 0.0, 0.0), None, 100)
    assert (settings.abstractor.model, settings.synopsis.model) == (str(tmp_path), "facebook/bart-large-cnn")
    assert load_settings() == Settings()


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("abstractor.lamdas=[1]", "unknown setting abstractor.lamdas; did you mean abstractor.lambdas?"),
        ("delta=0.5", "did you mean alignment.delta?"),
        ("synopses={beams: 2}", "did you mean synopsis.beams?"),
        ("votes=3", "votes is a section"),
        ("words=many", "words must be a whole number, not 'many'"),
        ("words=true", "words must be a whole number"),
        ("words=0", "words must be between 5 and 300, not 0"),
        ("alignment.delta=.nan", "must be between"),
        ("alignment.layer=0", "must be between"),
        ("votes.pattern=mutual", "one of reciprocal, sequential"),
        ("abstractor.lambdas=1", "must be a list"),
        ("abstractor.lambdas=[]", "a value above 0"),
        ("synopsis.max_tokens=20", "must not be above"),
        ("words", "expected KEY=VALUE"),
        ("words=[", "not YAML"),
    ],
)
def test_a_bad_setting_is_refused(assignment, message):
    with pytest.raises(SettingError, match=re.escape(message)):
        load_settings(overrides=parse_assignments([assignment]))


def test_a_bad_file_is_named(tmp_path):
    (tmp_path / "mine.yaml").write_text("synopsis:\n  beam: 2\n")
    with pytest.raises(SettingError, match=r"mine\.yaml: unknown setting synopsis\.beam; did you mean synopsis\.beams"):
        load_settings(tmp_path / "mine.yaml")
    with pytest.raises(SettingError, match="neither a file nor one of default, fast, paper, topic"):
        load_settings("papr")


def test_paper_states_the_whole_method():
    stated = yaml.safe_load(NAMED["paper"].read_text())
    method = [key.split(".") for key in KEYS if "." in key and not key.startswith(BESIDE_THE_METHOD)]
    assert [key for key in method if key[1] not in stated[key[0]]] == []


def test_the_manual_lists_every_setting():
    assert re.findall(r"^\| `([a-z_.]+)` \|", (tiny.ROOT / "docs" / "settings.md").read_text(), re.MULTILINE) == KEYS
