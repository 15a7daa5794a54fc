"""A search for parameters with Optuna, whose winner is scored on rows that it never saw.

Trials are proposed in rounds of a fixed size, so the search does not depend on the number of
workers or on who finishes first. To resume, it is replayed, and finds its fits in the journal.
"""

import math
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from evorules.errors import InputError, needs_extra
from evorules.estimators.catalog import MODELS
from evorules.lab.jobs.cluster import Cluster
from evorules.lab.jobs.journal import Outcome, Series
from evorules.lab.jobs.runner import Progress, Runner, open_runner
from evorules.lab.tuning.findings import Trial, Tuning
from evorules.lab.tuning.spaces import Space, space_of
from evorules.lab.validation.datasets import Dataset
from evorules.lab.validation.folds import Folds
from evorules.lab.validation.metrics import Metric, choose_metric
from evorules.lab.validation.models import Model
from evorules.lab.validation.preparation import seeded
from evorules.lab.validation.scoring import cross_validation
from evorules.lab.versions import versions
from evorules.parameters import whole
from evorules.store.files import save
from evorules.store.output import refuse_overwrite, replacing, write_csv, write_json

with needs_extra("lab"):
    import optuna

if TYPE_CHECKING:
    from distributed import Client

TRIALS_A_ROUND = 5
# The last of these folds is held out: a quarter of the rows, or the latest fifth of the times.
HOLD_OUT_FOLDS = 4


def tune(
    data: str | os.PathLike[str] | Dataset,
    model: Any = "rules",
    *,
    output: str | os.PathLike[str],
    trials: int = 40,
    folds: int = 5,
    seed: int = 0,
    metric: str | None = None,
    space: Space | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    client: "Client | None" = None,
    retry_failed: bool = False,
    progress: Progress | None = None,
) -> Tuning:
    """Search a model's parameters, and write the trials, a report and the model to `output`.

    `model` is a ready name, an estimator or a `Model`, whose own parameters stay fixed. `space`
    takes an Optuna trial and returns parameters; each ready name has one. See also `Study`.
    """
    dataset = data if isinstance(data, Dataset) else Dataset.read(data)
    model = model if isinstance(model, Model) else Model(model)
    model.build(dataset.task)
    outer = dataset.own_folds(Folds(HOLD_OUT_FOLDS, seed=seed))
    seen, unseen = dataset.splits(outer, 0)[1][-1]
    search = _Search(
        dataset.take(seen, f"{dataset.name}, less the held-out rows"),
        model,
        space or space_of(model),
        replace(outer, folds=folds),
        choose_metric(metric, [dataset.task])[dataset.task],
    )
    datasets = dataset, search.dataset
    cluster = Cluster(workers, scheduler, client)
    with open_runner(output, datasets, cluster, retry_failed) as runner, _optuna_quiet():
        refuse_overwrite(runner.folder / "trials.csv", dataset.source)
        search.run(runner, whole("trials", trials, 1), progress)
        best = search.best()
        winner = _with_parameters(model, best.parameters)
        tuning = Tuning(
            name=f"{model.label} on {dataset.name}",
            metric=search.metric,
            trials=search.trials,
            best=best,
            importance=search.importance(),
            held_out=_hold_out(runner, dataset, outer, {"tuned": winner, "default": model}),
            held_out_rows=len(unseen),
            model=_refit(winner, dataset, outer),
        )
        _write(tuning, runner.folder, seed)
    return tuning


class _Search:
    def __init__(
        self, dataset: Dataset, model: Model, space: Space, folds: Folds, metric: Metric
    ) -> None:
        dataset.splits(folds, 0)
        self.dataset, self.model, self.space = dataset, model, space
        self.folds, self.metric = folds, metric
        self.trials: list[Trial] = []
        self.sign = 1 if metric.higher_is_better else -1

    def run(self, runner: Runner, count: int, progress: Progress | None) -> None:
        sampler = optuna.samplers.TPESampler(seed=self.folds.seed % 2**32, constant_liar=True)
        self.study = optuna.create_study(sampler=sampler, direction="maximize")
        for start in range(0, count, TRIALS_A_ROUND):
            asked = [self.study.ask() for _ in range(min(TRIALS_A_ROUND, count - start))]
            defaults: list[dict[str, Any]] = [{}] if start == 0 else []
            self._score(runner, defaults + [self.space(trial) for trial in asked])
            for trial, scored in zip(asked, self.trials[-len(asked) :], strict=True):
                if scored.error is None:
                    self.study.tell(trial, self.sign * scored.score)
                else:
                    self.study.tell(trial, state=optuna.trial.TrialState.FAIL)
            if progress is not None:
                progress(start + len(asked), count)

    def _score(self, runner: Runner, proposals: list[dict[str, Any]]) -> None:
        models = [_with_parameters(self.model, proposal) for proposal in proposals]
        plan = [cross_validation(self.dataset, model, self.folds) for model in models]
        runner.run(plan)
        name = self.metric.name
        for proposal, series in zip(proposals, plan, strict=True):
            outcomes = runner.outcomes(series)
            errors = [each.get("error", f"No {name}.") for each in outcomes if name not in each]
            score = math.nan if errors else float(np.mean([each[name] for each in outcomes]))
            free = {key: proposal[key] for key in proposal if key not in self.model.parameters}
            self.trials.append(Trial(free, score, next(iter(errors), None)))

    def best(self) -> Trial:
        scored = [trial for trial in self.trials if trial.error is None]
        if not scored:
            raise InputError(f"Every trial failed. The first: {self.trials[0].error}")
        return max(scored, key=lambda trial: self.sign * trial.score)

    def importance(self) -> dict[str, float]:
        """Each parameter's share in the differences between trials, if there are any."""
        if len({trial.score for trial in self.trials[1:] if trial.error is None}) < 3:
            return {}
        evaluator = optuna.importance.PedAnovaImportanceEvaluator()
        shares = optuna.importance.get_param_importances(self.study, evaluator=evaluator)
        return {name: float(shares[name]) for name in shares if name not in self.model.parameters}


def _with_parameters(model: Model, parameters: dict[str, Any]) -> Model:
    return replace(model, parameters={**parameters, **model.parameters})


def _hold_out(
    runner: Runner, dataset: Dataset, outer: Folds, models: dict[str, Model]
) -> dict[str, Outcome]:
    plan = {}
    for name, model in models.items():
        series = cross_validation(dataset, model, outer)
        function = partial(_last_fold, series)
        plan[name] = Series.of((series.key, "last fold"), 1, dataset.name, function)
    runner.run(list(plan.values()))
    return {name: runner.outcomes(series)[0] for name, series in plan.items()}


def _last_fold(series: Series, dataset: Dataset, job: int) -> Outcome:
    return series.function(dataset, series.count - 1)


def _refit(model: Model, dataset: Dataset, folds: Folds) -> Any:
    estimator = seeded(model.build(dataset.task), folds.seed)
    if type(estimator).__name__ not in MODELS[dataset.task].values():
        return None
    return estimator.fit(folds.features(dataset.X), dataset.y)


def _write(tuning: Tuning, folder: Path, seed: int) -> None:
    with replacing(folder / "trials.csv") as file:
        write_csv(tuning.to_frame(), file)
    write_json(tuning.to_dict() | {"seed": seed, "versions": versions()}, folder / "tuning.json")
    if tuning.model is not None:
        save(tuning.model, folder / "model.json")
    tuning.report.write(folder)


@contextmanager
def _optuna_quiet() -> Iterator[None]:
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
            yield
    finally:
        optuna.logging.set_verbosity(verbosity)
