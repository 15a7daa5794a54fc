"""`predict`, `evaluate` and streams: reading by columns that are already known."""

import io
import json
import os
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import evorules
from evorules import XCSClassifier, read_table, save
from evorules.data.reading import text
from evorules.data.reading.for_model import read_for_model
from evorules.data.reading.options import FileOptions, TableOptions
from evorules.data.reading.stream import TableStream
from evorules.report.predictions import write_predictions

N = 120
RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "id": [f"{i:04}" for i in range(N)],
        "code": RNG.choice(["01", "1", "A"], N),
        "size": RNG.choice([-200, 0.125, 1.125, 2.5], N),
        "day": RNG.choice(["01/02/2024", "13/02/2024", "02/01/2024"], N),
        "member": RNG.choice(["TRUE", "FALSE"], N),
    }
)
FRAME["y"] = np.where((FRAME["code"] == "01") ^ (RNG.random(N) < 0.1), "yes", "no")


def fit(X, y):
    return XCSClassifier(n_steps=1500, population_size=100, random_state=0).fit(X, y)


def as_csv(frame, **style):
    return frame.to_csv(index=False, **style)


@pytest.fixture(scope="module")
def training():
    return read_table(io.StringIO(as_csv(FRAME, sep=";", decimal=",")), "y", missing=[-200])


@pytest.fixture(scope="module")
def model(training):
    return fit(*training)


@pytest.fixture
def run(cli, write, model, tmp_path):
    """Run a command on a model and some text."""

    def run_command(command, content, *arguments, model=model):
        save(model, tmp_path / "model.json")
        result = cli(command, tmp_path / "model.json", write(content), *arguments)
        if command == "predict" and result.status == 0 and result.out:
            result.frame = pd.read_csv(io.StringIO(result.out), dtype={"id": str})
        return result

    return run_command


def test_predict_finds_columns_by_name_and_keeps_others_as_written(run, model, training):
    shuffled = FRAME.drop(columns="y").iloc[:, ::-1].rename(columns={"size": "SIZE"})
    frame = run("predict", as_csv(shuffled.assign(extra="x")), "--keep", "id").frame
    assert list(frame) == ["id", "prediction", "probability_no", "probability_yes"]
    assert frame["id"].tolist() == FRAME["id"].tolist()
    assert frame["prediction"].tolist() == model.predict(training[0]).tolist()
    np.testing.assert_allclose(frame.iloc[:, 2:], model.predict_proba(training[0]), atol=1e-6)


def test_one_row_is_read_as_it_was_in_training(model):
    content = "code;size;day;member\n01;1,125;01/02/2024;true\n1;-200;;False\n"
    X = read_for_model(model, io.StringIO(content))
    assert X.iloc[0].tolist() == ["01", 1.125, pd.Timestamp("2024-02-01"), True]
    assert X.iloc[1].dropna().tolist() == ["1", False]


def test_dates_with_dots_follow_a_training_file_that_had_the_month_first():
    model = fit(*read_table(io.StringIO("day,y\n01.31.2024,a\n12.15.2024,b\n")))
    X = read_for_model(model, io.StringIO("day\n12.01.2024\n"))
    assert X["day"].tolist() == [pd.Timestamp("2024-12-01")]


def test_read_table_like_a_model(model, training):
    X, y = read_table(io.StringIO(as_csv(FRAME.head(2))), like=model)
    assert X.astype(object).equals(training[0].head(2).astype(object))
    assert y.equals(training[1].head(2))


def test_every_input_row_gets_an_output_row(run):
    rows = ["01,2.5,,TRUE", ",,,", "", "Z,big,someday,maybe", "01,2.5,,TRUE", ",,,"]
    result = run("predict", "code,size,day,member\n" + "\n".join(rows))
    assert len(result.frame) == 5
    assert result.frame.iloc[0].equals(result.frame.iloc[3].rename(0))
    assert "does not know 'Z'" in result.err
    assert "'big' on line 5 is not a number" in result.err
    assert len(run("predict", "code,size,day,member\nA,1,,\n,,,\n,,,\n").frame) == 1
    assert run("predict", "code,size,day,member\n").out.startswith("prediction,")


@pytest.mark.parametrize(
    ("command", "content", "arguments", "message"),
    [
        ("predict", "code,day,member\nA,,TRUE\n", [], "1 column that the model needs: 'size'"),
        ("predict", as_csv(FRAME), ["--keep", "name"], "--keep: no column is called 'name'"),
        ("evaluate", as_csv(FRAME.drop(columns="y")), [], "no column 'y'"),
        ("evaluate", as_csv(FRAME.assign(y="")), [], "no rows with a value for 'y'"),
    ],
    ids=range(4),
)
def test_refusals(run, command, content, arguments, message):
    result = run(command, content, *arguments)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_predict_never_overwrites_an_input_or_leaves_half_an_output(run, tmp_path):
    for name in "table.csv", "model.json":
        assert "also an input" in run("predict", as_csv(FRAME), "--output", tmp_path / name).err
    assert run("predict", as_csv(FRAME) + "1,2\n", "--output", tmp_path / "out.csv").status == 2
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model.json", "table.csv"]


def test_a_model_fitted_in_python_on_integer_codes(run):
    X = pd.DataFrame({"code": RNG.integers(3, size=N), "text": RNG.choice([" a", "?"], N)})
    y = (X["code"] == 1) & (X["text"] == "?")
    model = XCSClassifier(n_steps=1500, categorical_features=["code"], random_state=0).fit(X, y)
    content = as_csv(X.assign(code=X["code"] * 1.0, truth=y))
    result = run("predict", content, model=model)
    np.testing.assert_allclose(result.frame.iloc[:, 1:], model.predict_proba(X), atol=1e-6)
    assert not result.err
    figures = json.loads(run("evaluate", content, "--json", model=model).out)
    assert figures["accuracy"] == pytest.approx(model.score(X, y))


def test_files_and_models_without_names_go_by_position(run):
    frame = FRAME[["y", "code", "member"]]
    X, y = read_table(io.StringIO(as_csv(frame, header=False)), 1)
    model = fit(X, y)
    for rows in frame, frame.iloc[:, 1:], frame.iloc[:1, 1:]:
        predictions = run("predict", as_csv(rows, header=False), model=model).frame["prediction"]
        assert predictions.tolist() == model.predict(X)[: len(rows)].tolist()

    X = RNG.random((N, 2))
    model = fit(X, X[:, 0] > 0.5)
    content = as_csv(pd.DataFrame(X, columns=["a", "b"]))
    assert run("predict", content, model=model).frame["prediction"].tolist() == [*model.predict(X)]
    assert "needs 2" in run("predict", "a,b,c,d\n1,2,3,4\n", model=model).err


def test_memory_does_not_grow_with_the_file(model, write, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 2**15)
    header, _, rows = as_csv(FRAME).partition("\n")
    peaks = []
    for copies in 30, 120:
        path = write(header + "\n" + rows * copies)
        tracemalloc.start()
        with Path(os.devnull).open("w") as sink:
            assert write_predictions(model, path, sink, FileOptions()) == N * copies
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


def test_evaluate_agrees_with_scikit_learn(run, model, training, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 1000)
    X, y = training
    predicted = model.predict(X)
    figures = json.loads(run("evaluate", as_csv(FRAME), "--json").out)
    assert figures["confusion_matrix"] == metrics.confusion_matrix(y, predicted).tolist()
    for name, expected in {
        "accuracy": metrics.accuracy_score(y, predicted),
        "balanced_accuracy": metrics.balanced_accuracy_score(y, predicted),
        "macro_f1": metrics.f1_score(y, predicted, average="macro"),
        "kappa": metrics.cohen_kappa_score(y, predicted),
        "log_loss": metrics.log_loss(y, model.predict_proba(X)),
        "majority_rate": y.value_counts(normalize=True).max(),
    }.items():
        assert figures[name] == pytest.approx(expected), name
    assert f"{figures['accuracy']:.4f}" in run("evaluate", as_csv(FRAME)).out


def test_evaluate_counts_an_unknown_class_as_wrong(run):
    frame = FRAME.head(3).drop(columns="y").assign(truth=["maybe", "maybe", ""])
    result = run("evaluate", as_csv(frame), "--target", "truth", "--json")
    figures = json.loads(result.out)
    assert (figures["rows"], figures["accuracy"]) == (2, 0)
    assert [each["class"] for each in figures["classes"]] == ["no", "yes", "maybe"]
    assert "1 row without a value" in result.err


def test_a_regressor(run, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 1000)
    content = as_csv(FRAME.assign(y=FRAME["size"].abs() + RNG.random(N).round(2)))
    X, y = read_table(io.StringIO(content), "y")
    model = evorules.XCSFRegressor(n_steps=500, population_size=50, random_state=0).fit(X, y)
    predicted = model.predict(X)
    np.testing.assert_allclose(run("predict", content, model=model).frame["prediction"], predicted)
    figures = json.loads(run("evaluate", content, "--json", model=model).out)
    assert figures["r2"] == pytest.approx(metrics.r2_score(y, predicted))
    assert figures["mae"] == pytest.approx(metrics.mean_absolute_error(y, predicted))
    assert figures["rmse"] == pytest.approx(metrics.root_mean_squared_error(y, predicted))


def test_a_live_pipe_gives_each_row_as_it_comes(caplog):
    read_end, write_end = os.pipe()
    with os.fdopen(read_end, "rb") as source, os.fdopen(write_end, "wb", buffering=0) as pipe:
        stream = TableStream(source, TableOptions(target="y"))
        chunks = iter(stream)

        def send(content):
            pipe.write(content)
            X, y = next(chunks)
            return X.index.tolist(), X.to_numpy().tolist(), y.astype(object).fillna("none").tolist()

        assert send(b"x,kind,y\n1.5,a,up\n") == ([2], [[1.5, "a"]], ["up"])
        assert send(b"2,07,down\n3,") == ([3], [[2, "07"]], ["down"])
        assert send(b"b,\n") == ([4], [[3, "b"]], ["none"])
        assert send(b'1,2\nten,a,up\n4,"a,up\n\n5,a,up\n') == ([9], [[5, "a"]], ["up"])
        pipe.close()
        assert next(chunks, None) is None
    assert stream.n_malformed == 3
    for problem in "Line 5 has 2 cells", "Line 6: 'ten' in 'x'", "Line 7 opens a quote":
        assert problem in caplog.text


def test_a_stream_reads_as_read_table_does(model, training, write):
    path = write(as_csv(FRAME))
    options = TableOptions(target="y", missing=("-200",))
    for stream in TableStream(path, options), TableStream(path, model=model):
        [(X, y)] = stream
        assert X.reset_index(drop=True).astype(object).equals(training[0].astype(object))
        assert y.tolist() == training[1].tolist()


@pytest.fixture
def read_later(read):
    """Train on one text, and read another as that model would."""

    def read_both(first, later):
        return read(later, like=XCSClassifier(n_steps=10).fit(*read(first)))[0]

    return read_both


@pytest.mark.parametrize(
    ("first", "later", "message"),
    [
        ("51%", "0.51", "'0.51' on line 2 has no % sign"),
        ("0.51", "51%", "has % signs, which it lacked in training"),
        ("51 kg", "100 lb", "'100 lb' on line 2 is not a number in kg"),
        ("51%", "0", None),
        ("51%", "?", None),
        ("51%", "7 %", None),
    ],
)
def test_a_change_of_unit_is_pointed_out(read_later, caplog, first, later, message):
    read_later(f"w,y\n{first},a\n{first},b\n", f"w,y\n{later},a\n")
    notices = [text for text in caplog.messages if text.startswith("Column")]
    assert [message in text for text in notices] == ([True] if message else [])


@pytest.mark.parametrize("mark", "/.")
def test_each_column_keeps_its_own_order_of_day_and_month(read_later, mark):
    first = "uk,us,y\n31/12/2020,12/31/2020,a\n30/12/2020,12/30/2020,b\n"
    later = "uk,us,y\n01/02/2021,01/02/2021,a\n25/02/2021,01/03/2021,b\n"
    X = read_later(first.replace("/", mark), later.replace("/", mark))
    assert (X["uk"][0].month, X["us"][0].month) == (2, 1)
