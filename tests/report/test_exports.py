import csv
import json
import shutil
import subprocess
from html.parser import HTMLParser
from io import StringIO

import numpy as np
import pandas as pd
import pytest

from evorules import InputError, RuleClassifier, RuleRegressor, UCSClassifier, save
from evorules.report.exports import export

SCRIPT = "<script>document.title='run'</script>"


def table(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"<b>": rng.random(300).round(2), "$x$": rng.choice([SCRIPT, "O'Brien"], 300)})
    y = np.where((X["<b>"] > 0.4) & (X["$x$"] == SCRIPT), "=1+1", "<i>")
    return X, pd.Series(y, name="<u>")


@pytest.fixture(scope="module")
def model():
    return RuleClassifier(random_state=0).fit(*table(0))


@pytest.fixture(scope="module")
def population():
    return UCSClassifier(n_steps=2000, population_size=100, random_state=0).fit(*table(0))


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self.sources = set(), "", []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.sources += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_csv_holds_the_whole_model_and_no_formula(model):
    rows = list(csv.DictReader(StringIO(export(model, "csv"))))
    assert [row["rule"] for row in rows[:-1]] == [rule.text for rule in model.rules_]
    assert not any(cell.startswith("=") for row in rows for cell in (*row, *row.values()))
    points = np.array([[float(row[f"points_{c}"]) for c in model.classes_] for row in rows])
    X, _ = table(1)
    totals = model.rules_.matches(X) @ points[:-1] + points[-1]
    np.testing.assert_allclose(totals, model.explain(X).totals)


def test_json_alone_reproduces_the_totals(model):
    def passes(test, value):
        if "in" in test:
            return value in test["in"]
        return test.get("above", -np.inf) < value <= test.get("at_most", np.inf)

    data, (X, _) = json.loads(export(model, "json")), table(1)
    for (_, row), expected in zip(X.iterrows(), model.explain(X).totals.values, strict=True):
        fired = (
            rule["points"]
            for rule in data["rules"]
            if all(passes(test, row[test["column"]]) for test in rule["conditions"])
        )
        np.testing.assert_allclose(sum(fired, np.array(data["start"])), expected)


def test_the_page_stands_alone_and_keeps_names_as_text(model, population):
    for each, n_plots in (model, 2), (population, 1):
        X, y = table(1)
        page = Page(export(each, "html", X=X, y=y))
        assert not page.tags & {"b", "i", "u", "script", "link"}
        assert [source[:11] for source in page.sources] == ["data:image/"] * n_plots
        assert "Confusion matrix" in page.text and "Rules for <u>" in page.text
        assert f"right {each.score(X, y):.1%}" in page.text


def test_pages_of_a_regressor_and_of_no_rules(model):
    X, _ = table(0)
    regressor = RuleRegressor(random_state=0).fit(X, 10 * X["<b>"])
    assert "R squared" in export(regressor, "html", X=X, y=10 * X["<b>"])
    assert "0 rules" in export(model.with_size(0), "html")
    with pytest.raises(InputError, match="both X and y"):
        export(model, "html", X=X)


def test_a_browser_runs_nothing_from_the_data(model, tmp_path):
    if not (browser := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    X, y = table(1)
    (tmp_path / "page.html").write_text(export(model, "html", X=X, y=y), "utf-8")
    options = ["--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]
    command = [browser, *options, f"--user-data-dir={tmp_path}", (tmp_path / "page.html").as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    assert "<title>Rules for &lt;u&gt;</title>" in shown
    assert not Page(shown).tags & {"b", "i", "u", "script"}
    assert "<b>" in Page(shown).text


@pytest.fixture
def files(model, population, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(model, "rules.json")
    save(population, "ucs.json")
    pd.concat(table(1), axis=1).to_csv("test.csv", index=False)


@pytest.mark.parametrize("form", ["text", "csv", "json", "sql", "html"])
def test_the_rules_command_exports_any_model(cli, files, model, population, form):
    for name, each in ("rules.json", model), ("ucs.json", population):
        printed = cli("rules", name, "--format", form).out
        # A plot holds the time at which it was drawn.
        assert printed.partition("<img")[0] == export(each, form).partition("<img")[0]


def test_the_rules_command_with_data(cli, files, model, tmp_path):
    assert cli("rules", "rules.json", "--data", "test.csv", "--output", "page.html").status == 0
    assert "Confusion matrix" in (tmp_path / "page.html").read_text("utf-8")
    sizes = cli("rules", "rules.json", "--sizes", "--data", "test.csv", "--format", "json").out
    assert json.loads(sizes)[-1]["accuracy"] == model.score(*table(1))
    assert cli("rules", "rules.json", "--size", 1).out.count("IF ") == 1
    assert "checked on 300 rows" in cli("rules", "ucs.json", "--check", "--data", "test.csv").out


def test_the_explain_command(cli, files, model):
    X, _ = table(1)
    (record,) = json.loads(cli("explain", "rules.json", "test.csv", "--row", 300, "--json").out)
    assert (record["row"], record["prediction"]) == (300, model.predict(X)[-1])
    assert cli("explain", "ucs.json", "test.csv").out.count("total") == 300


def test_the_compact_command(cli, files):
    limit = ("--set", "max_rules=1")
    assert (
        "After: 1 rule" in cli("compact", "ucs.json", "test.csv", "--output", "s.json", *limit).out
    )
    assert cli("rules", "s.json").out.count("IF ") == 1


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("explain rules.json test.csv --row 0", "from 1 to 300"),
        ("rules ucs.json --size 3", "Compact it first"),
        ("rules rules.json --check", "needs --data"),
        ("rules rules.json --data test.csv", "--data is for"),
        ("rules rules.json --sizes --format sql", "format of sizes"),
        ("rules rules.json --output rules.json", "also an input"),
        ("compact rules.json test.csv --output s.json", "XCS, UCS and ZCS-DM"),
    ],
)
def test_mistakes_get_one_message(cli, files, command, message):
    result = cli(*command.split())
    assert result.status == 2 and message in result.err and not result.out
