"""A model on its way through a stream, and its checkpoint."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from evorules.data.reading.conventions import whole_if_possible
from evorules.data.reading.messages import notice, quoted
from evorules.data.reading.options import TableOptions
from evorules.data.reading.stream import TableStream
from evorules.errors import InputError
from evorules.estimators.catalog import MODELS, with_parameters
from evorules.estimators.regressor import LARGEST_TARGET
from evorules.lab.streams.position import Batch, Position
from evorules.lab.streams.recipe import Recipe, stream_model
from evorules.lab.streams.scores import RunningScore, StreamScores
from evorules.parameters import whole
from evorules.store.files import load, save

_ROWS_AT_A_TIME = 2**14
_COUNTS = ("n_rows", "n_unlabelled", "n_malformed_before", "n_malformed_here")


@dataclass
class StreamRun:
    """A model with its scores and its place in the stream: all that a checkpoint holds."""

    recipe: Recipe = field(default_factory=Recipe)
    model: Any = None
    scores: StreamScores = field(default_factory=lambda: StreamScores(False))
    position: Position = field(default_factory=Position)
    n_rows: int = 0
    n_unlabelled: int = 0
    # In earlier sources, and in the present one, which is counted afresh if it is read again.
    n_malformed_before: int = 0
    n_malformed_here: int = 0
    # The file of predictions, and how much of it goes with this state.
    output: tuple[str, int] = ("", 0)

    def batches(
        self, source: Any, options: TableOptions, skip: int | None = None, limit: int | None = None
    ) -> Iterator[Batch]:
        """At most `limit` rows that are still to be learned. Pass each batch to `learn`.

        A source that opens as the last one did is taken up where that stopped, unless `skip`
        says how many rows to pass over.
        """
        remaining = whole("--max-rows", 2**62 if limit is None else limit, 1)
        table = TableStream(source, options, self.model)
        batches = iter(table)
        if skip is None:
            is_replay, held = self.position.recognises(batches)
        else:
            is_replay, held = whole("--skip", skip) > 0, []
            self.position.n_rows = skip
        if not is_replay:
            self.position = Position()
            self.n_malformed_before += self.n_malformed_here
        for X, y in self.position.passed(chain(held, batches)):
            for start in range(0, min(len(y), remaining), _ROWS_AT_A_TIME):
                rows = slice(start, min(start + _ROWS_AT_A_TIME, remaining))
                self.n_malformed_here = table.n_malformed
                yield X.iloc[rows], y.iloc[rows]
            if (remaining := remaining - len(y)) <= 0:
                return
        self.n_malformed_here = table.n_malformed

    def learn(
        self, X: pd.DataFrame, y: pd.Series, report_every: int | None = None
    ) -> tuple[pd.DataFrame, list[RunningScore]]:
        """Returns the predictions, of which the stream's very first is missing, and any reports."""
        if self.model is None and y.count():
            task = self.recipe.task_for(y.dropna().infer_objects())
            self.scores = StreamScores(task == "regression")
            parameters = {"random_state": self.recipe.seed, **self.recipe.parameters}
            model = stream_model(self.recipe.name, task, parameters)
        else:
            model = self.model
        self.position.advance(X, y)
        X, y = self._with_valid_targets(X, y)
        is_labelled = y.notna().to_numpy()
        actual = np.full(len(y), np.nan, float if self.scores.is_regression else object)
        labels = y.to_numpy()[is_labelled]
        is_numbered = labels.dtype.kind == "f" and not self.scores.is_regression
        actual[is_labelled] = whole_if_possible(labels) if is_numbered else labels
        predicted, start = np.full_like(actual, np.nan), 0 if self.model else len(y)
        if self.model is None and is_labelled.any():
            start = int(is_labelled.argmax()) + 1
            self.scores.last_value = actual[start - 1 : start].tolist()[0]
            first = pd.Series([self.scores.last_value], name=y.name)
            self.model = model.partial_fit(X.iloc[start - 1 : start], first)
        reports = []
        if start < len(y):
            targets = pd.Series(actual[start:], dtype=actual.dtype)
            predicted[start:] = self.model.predict_then_learn(X.iloc[start:], targets)
            if len(scored := start + np.flatnonzero(is_labelled[start:])):
                reports = self.scores.add(predicted[scored], actual[scored], report_every)
        self.n_rows += len(y)
        self.n_unlabelled += len(y) - int(is_labelled.sum())
        return pd.DataFrame({"line": y.index, "prediction": predicted, "actual": actual}), reports

    def _with_valid_targets(self, X: pd.DataFrame, y: pd.Series) -> Batch:
        is_regression = self.scores.is_regression
        if y.dtype.kind != "f":
            if is_regression and y.dtype.kind not in "ib" and y.count():
                raise InputError(f"The target {quoted(y.name)} does not hold numbers.")
            return X, y
        values = y.to_numpy()
        is_bad = np.abs(values) > LARGEST_TARGET
        if not is_regression:
            is_bad |= np.floor(values) < values
        if not is_bad.any():
            return X, y
        # A resumed run does not look at these rows again, so they count among the earlier ones.
        self.n_malformed_before += int(is_bad.sum())
        line, value = y.index[is_bad][0], values[is_bad][0]
        problem = "is too large" if is_regression else "is not a class; see --task and --nominal"
        others = f", and {is_bad.sum() - 1:,} like it" if is_bad.sum() > 1 else ""
        notice(f"Skipped a row{others}. Line {line:,}: the target {value:g} {problem}.")
        return X[~is_bad], y[~is_bad]

    def summary(self) -> dict[str, Any]:
        score, baseline = self.scores.overall
        return {
            "model": type(self.model).__name__,
            "target": self.model.target_name_,
            "rows": self.n_rows,
            "scored": self.scores.n_scored,
            "unlabelled": self.n_unlabelled,
            "malformed": self.n_malformed_before + self.n_malformed_here,
            "metric": self.scores.metric,
            "score": score,
            "last_value_score": baseline,
        }

    def save(self, path: Path) -> None:
        """A checkpoint is a model file, which every other command can read."""
        self.model.reading_["stream"] = {
            "scores": self.scores.to_data(),
            "position": asdict(self.position),
            "counts": [getattr(self, name) for name in _COUNTS],
            "output": list(self.output),
        }
        save(self.model, path)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Go on from a checkpoint, or from a population that `evorules fit` saved."""
        model = load(path)
        if not hasattr(model, "predict_then_learn"):
            raise InputError(f"{path} holds a {type(model).__name__}, which cannot go on learning.")
        run = cls(model=model, scores=StreamScores(not hasattr(model, "classes_")))
        if (kept := model.reading_.pop("stream", None)) is None:
            return run
        try:
            run.scores = StreamScores.from_data(kept["scores"])
            position, (output, size) = kept["position"], kept["output"]
            run.position = Position(whole("n_rows", position["n_rows"]), list(position["opening"]))
            run.output = str(output), whole("output", size)
            for name, count in zip(_COUNTS, kept["counts"], strict=True):
                setattr(run, name, whole(name, count))
        except (LookupError, TypeError, ValueError) as error:
            raise InputError(f"{path} is not a valid checkpoint. {error}") from error
        return run


def open_run(recipe: Recipe, checkpoint: Path | None, resume: bool) -> StreamRun:
    """A new run, or the one in the checkpoint, with the recipe's parameters."""
    if resume and checkpoint is None:
        raise InputError("--resume needs --checkpoint, the file to go on from.")
    if checkpoint is None or not checkpoint.expanduser().is_file():
        if resume:
            notice(f"There is no checkpoint at {checkpoint} yet, so this run starts afresh.")
        return StreamRun(recipe)
    if not resume:
        raise InputError(f"{checkpoint} exists. Use --resume to go on from it, or remove it.")
    run = StreamRun.load(checkpoint)
    task = "regression" if run.scores.is_regression else "classification"
    kind = type(run.model).__name__
    if recipe.task not in (None, task) or (recipe.name and MODELS[task].get(recipe.name) != kind):
        raise InputError(f"{checkpoint} holds a {kind}. Leave out --model and --task to resume it.")
    with_parameters(run.model, recipe.parameters)
    return run
