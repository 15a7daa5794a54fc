import io
import json
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from evorules.lab.streams.scores import StreamScores


@pytest.fixture(params=["classes", "numbered classes", "amounts"])
def lines(request):
    rng = np.random.default_rng(0)
    x, site = rng.random(700).round(3), rng.choice(["a", "b", "c"], 700)
    site[:300] = "a"
    grade = (x > 0.5) + 2 * (site == "c")
    y = {"classes": np.array(list("wxyz"))[grade], "numbered classes": grade, "amounts": x * 9.5}
    table = pd.DataFrame({"x": x, "site": site, "y": y[request.param].astype(object)})
    table.loc[[0, 20, 450], "y"] = None
    table.loc[1, "site"] = "b"
    return table.to_csv(index=False).splitlines(keepends=True)


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def stream(lines, *arguments):
        (tmp_path / "data.csv").write_text("".join(lines))
        result = cli("stream", "data.csv", "--json", *arguments)
        assert result.status == 0, result.err
        return json.loads(result.out)

    return stream


def test_scores_are_those_of_the_written_predictions(run, lines):
    summary = run(lines, "--output", "out.csv")
    rows = pd.read_csv("out.csv")
    assert rows["line"].tolist() == list(range(2, 702))
    assert rows["prediction"].isna().tolist() == [True, True] + [False] * 698
    rows = rows.dropna(subset="actual")
    for name, guess in ("score", rows["prediction"]), ("last_value_score", rows["actual"].shift()):
        is_amount = summary["metric"] == "mean_absolute_error"
        scores = (guess - rows["actual"]).abs() if is_amount else guess == rows["actual"]
        assert summary[name] == pytest.approx(scores.iloc[1:].mean())
    assert (summary["rows"], summary["scored"], summary["unlabelled"]) == (700, 696, 3)


def test_resuming_equals_an_unbroken_run(run, lines, tmp_path):
    lines[100:100] = ["1,2\n"]
    unbroken = run(lines, "--output", "whole.csv")
    options = "--output", "parts.csv", "--checkpoint", "state.json", "--resume"
    for count in 10, 240:
        run(lines, *options, "--max-rows", count)
    with (tmp_path / "parts.csv").open("a") as file:
        file.write("written after the checkpoint, just before a crash")
    assert run(lines, *options) == unbroken
    assert run(lines, *options) == unbroken
    assert (tmp_path / "parts.csv").read_text() == (tmp_path / "whole.csv").read_text()


def test_resuming_on_new_rows_takes_them_all(run, lines):
    unbroken = run(lines)
    run(lines[:400], "--checkpoint", "state.json")
    assert run(lines[:1] + lines[400:], "--checkpoint", "state.json", "--resume") == unbroken
    again = run(lines[:1] + lines[400:], "--checkpoint", "state.json", "--resume", "--skip", 0)
    assert again["rows"] == 700 + 301


def test_malformed_rows_are_reported_and_counted(cli, lines, tmp_path):
    for place, bad in (200, "0.5,a\n"), (300, "oops,a,1\n"), (400, "0.5,a,1,1,1\n"):
        lines.insert(place, bad)
    (tmp_path / "data.csv").write_text("".join(lines))
    result = cli("stream", tmp_path / "data.csv")
    assert result.status == 0
    assert all(f"Line {line}" in result.err for line in (201, 301, 401))
    assert "Rows read: 700" in result.out and "malformed and skipped: 3" in result.out
    assert "600 rows" in result.out and "last value" in result.out


def test_a_target_that_cannot_be_a_class_is_malformed(run):
    lines = ["x,y\n"] + [f"{n / 7},{n % 2}\n" for n in range(50)] + ["1,0.5\n", "1,1\n"]
    summary = run(lines, "--task", "classification")
    assert (summary["rows"], summary["malformed"]) == (51, 1)


def test_a_checkpoint_is_a_model_and_a_plot_is_drawn(cli, run, tmp_path):
    lines = ["x,y\n"] + [f"{n % 7},{n % 7 * 1.5}\n" for n in range(200)]
    run(lines, "--checkpoint", "state.json", "--plot", "score.svg")
    assert "Repeat the last value" in (tmp_path / "score.svg").read_text()
    predictions = pd.read_csv(io.StringIO(cli("predict", "state.json", "data.csv").out))
    assert predictions["prediction"][6] == pytest.approx(9, abs=0.1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--resume"], "needs --checkpoint"),
        (["--checkpoint", "state.json"], "Use --resume"),
        (["--checkpoint", "state.json", "--resume", "--model", "xcsf"], "holds a UCSClassifier"),
        (["--output", "data.csv"], "also an input"),
        (["--output", "a.svg", "--plot", "a.svg"], "different files"),
        (["--plot", "a.txt"], "must end in"),
        (["--model", "xcsf"], "does not hold numbers"),
        (["--set", "populaton_size=9"], "population_size"),
        (["--report-every", "0"], "--report-every"),
    ],
)
def test_mistakes(cli, run, arguments, message):
    run(["x,y\n", "1,a\n", "2,b\n", "3,a\n"], "--checkpoint", "state.json")
    result = cli("stream", "data.csv", *arguments)
    assert result.status == 2 and message in result.err


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_a_live_pipe_is_answered_row_by_row_and_stops_cleanly(run, tmp_path):
    lines = ["x,y\n"] + [f"{n % 5}.5,{100 + n % 5 * 3}\n" for n in range(30)]
    run(lines, "--task", "regression", "--output", "whole.csv")
    expected = (tmp_path / "whole.csv").read_text().splitlines(keepends=True)
    command = [sys.executable, "-m", "evorules", "stream", "-", "--output", "-"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*command, "--checkpoint", "state.json"], text=True, **pipes) as process:
        process.stdin.write(lines[0])
        for number in range(1, 16):
            process.stdin.write(lines[number])
            process.stdin.flush()
            if number == 1:
                assert process.stdout.readline() == expected[0]
            assert process.stdout.readline() == expected[number]
        process.send_signal(signal.SIGTERM)
        assert process.wait() == 130
    run(lines, "--checkpoint", "state.json", "--resume", "--output", "rest.csv")
    assert (tmp_path / "rest.csv").read_text() == "".join(expected[:1] + expected[16:])


def test_the_history_of_scores_stays_small_and_exact():
    actual = np.random.default_rng(0).random(50_000)
    scores = StreamScores(True, last_value=0.0)
    for part in np.split(actual, [1, 3, 700, 20_001]):
        scores.add(np.zeros(len(part)), part, None)
    counts, overall, _ = StreamScores.from_data(scores.to_data()).over_time(8)
    assert 128 <= len(counts) <= 257
    np.testing.assert_allclose(overall[:, 0], actual.cumsum()[counts - 1] / counts)


def test_elec2_and_air_quality_with_default_settings(cli, shared):
    folder = shared / "data" / "more"
    assert json.loads(cli("stream", folder / "elec2.csv.gz", "--json").out)["score"] >= 0.89
    others = "Date", "Time", "CO(GT)", "NMHC(GT)", "C6H6(GT)", "NOx(GT)"
    options = ["--target=NO2(GT)", "--missing=-200", *(f"--ignore={name}" for name in others)]
    summary = json.loads(cli("stream", folder / "AirQualityUCI.csv", "--json", *options).out)
    assert summary["score"] < 12.0
