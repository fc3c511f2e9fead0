import json

import pytest

from hemlight.cli import main


@pytest.fixture
def evaluate(capsys, tmp_path):
    """Run the command, and return its figures with its page, or else its message."""

    def run(*words):
        capsys.readouterr()
        report = tmp_path / "report.html"
        status = main(["evaluate", "--out", str(report), "--json", *map(str, words)])
        figures = json.loads(capsys.readouterr().out)
        assert status == (2 if "error" in figures else 0)
        return figures.get("error") or figures | {"page": report.read_text("utf-8")}

    return run
