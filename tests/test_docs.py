import re

import endorsum
from tests import tiny


def test_the_python_example_runs(summarizer, monkeypatch, capsys):
    monkeypatch.setattr(endorsum, "Summarizer", lambda **_: summarizer)
    [example] = re.findall(r"```python\n(.*?)```", (tiny.ROOT / "docs" / "python.md").read_text(), re.DOTALL)
    exec(example, {})
    assert "ferry A ferry ran aground" in capsys.readouterr().out
