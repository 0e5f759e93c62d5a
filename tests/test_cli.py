import subprocess
import sys
import zipfile
from collections import Counter

import pytest

from endorsum.cli import main
from endorsum.distributed.job import Outcome
from endorsum.output.store import Store
from endorsum.output.tables import summary_row
from endorsum.records import Sentence, Summary
from endorsum.terminal import print_report
from tests import tiny


def test_help_imports_nothing_heavy():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "endorsum", "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "summarize" in result.stdout
    assert "endorsum.cli" in imported
    assert not imported & {"torch", "ray", "numpy", "pyarrow", "huggingface_hub"}


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["in", "out", "--set", "wrods=5"], 2, "did you mean words?"),
        (["in", "out", "--set", "input.columns={txet: a}"], 2, "must be one of text, title"),
        (["in", "out", "--since", "01/02/2024"], 2, "--since '01/02/2024' is ambiguous"),
        (["in", "out", "--since", "2024-02-02", "--until", "2024-02-01"], 2, "is after --until"),
        ([str(tiny.EXAMPLES), "out", "--previous", "out"], 1, "is OUTPUT itself"),
        (["missing.jsonl", "out"], 1, "missing.jsonl: no such file or folder"),
        ([".", "out"], 1, "holds no readable article"),
        ([str(tiny.EXAMPLES), "ftp://host/out"], 1, "ftp:// paths are not supported"),
    ],
)
def test_mistakes_are_named_before_ray_starts(tmp_path, monkeypatch, capsys, arguments, status, message):
    monkeypatch.chdir(tmp_path)
    assert main(["summarize", *arguments]) == status
    assert message in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


def test_the_report_shows_article_text_as_text(tmp_path, capsys):
    store = Store(tmp_path, "a" * 16)
    store.claim(overwrite=False)
    sentence = Sentence("[bold]A[/] :smile: \x1b[2J.", "article", ())
    store.write_results(0, [summary_row(Summary("e", None, [sentence], None, 1, ["a"], [], ""))], [])
    print_report(Outcome(store, Counter(summaries=1, events=1, articles=1)), 1)
    assert "[bold]A[/] :smile:  [2J." in capsys.readouterr().out


def test_the_wheel_holds_every_file_of_the_package(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=tiny.ROOT, check=True
    )
    [wheel] = tmp_path.glob("*.whl")
    files = [path for path in (tiny.ROOT / "endorsum").rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    assert {path.relative_to(tiny.ROOT).as_posix() for path in files} <= set(zipfile.ZipFile(wheel).namelist())
