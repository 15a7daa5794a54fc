"""The manual's Python examples run, its links lead somewhere, and docstrings tell the truth."""

import doctest
import re
import sys
from pathlib import Path

import pytest

import evorules
from tests.estimators.test_battery import NAMES

ROOT = Path(__file__).parents[1]
PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/*.md")])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page(page, tmp_path, monkeypatch):
    text = page.read_text(encoding="utf-8")
    for link in re.findall(r"\]\((?!http|#)([^)#]+)", text):
        assert (page.parent / link).exists(), link
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for example in re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        exec(compile(example, page.name, "exec"), namespace)


@pytest.mark.parametrize("name", NAMES)
def test_an_estimators_docstring(name):
    result = doctest.testmod(sys.modules[getattr(evorules, name).__module__])
    assert result.attempted and not result.failed
