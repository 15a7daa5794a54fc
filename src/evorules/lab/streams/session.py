"""A stream's run from start to stop, with its predictions file, its checkpoints and its plot."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from evorules.lab.streams.position import Batch
from evorules.lab.streams.run import StreamRun
from evorules.lab.streams.scores import RunningScore
from evorules.store.output import write_csv

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@dataclass(frozen=True)
class Outputs:
    predictions: str | None = None  # a path, or - for standard output
    checkpoint: Path | None = None
    plot: Path | None = None
    save_every: float = 60  # seconds
    report_every: int | None = None


def follow(
    run: StreamRun,
    batches: Iterator[Batch],
    outputs: Outputs,
    report: Callable[[RunningScore], None],
) -> bool:
    """Learn until the rows end, or until Ctrl-C or SIGTERM, in which case this returns False."""
    with ExitStack() as stack:
        stopper, file, needs_header = stack.enter_context(_Stopper()), None, True
        saved_at, has_ended = time.monotonic(), False
        try:
            for X, y in batches:
                with stopper.deferred():
                    predictions, reports = run.learn(X, y, outputs.report_every)
                    if outputs.predictions == "-":
                        file = sys.stdout
                    elif outputs.predictions and file is None:
                        file = stack.enter_context(_continued(Path(outputs.predictions), run))
                        needs_header = not (file.seekable() and file.tell())
                    if file is not None:
                        write_csv(predictions, file, header=needs_header)
                        file.flush()
                        needs_header = False
                    for each in reports:
                        report(each)
                    if time.monotonic() - saved_at >= outputs.save_every:
                        _save(run, outputs, file)
                        saved_at = time.monotonic()
            has_ended = True
        except KeyboardInterrupt:
            if not stopper.is_between_batches:
                raise
        with stopper.deferred():
            _save(run, outputs, file)
    return has_ended


def _continued(path: Path, run: StreamRun) -> IO[str]:
    """A resumed run's own file loses only what was written after its checkpoint."""
    path, (name, size) = path.expanduser(), run.output
    is_own = path.is_file() and str(path.resolve()) == name
    if is_own and path.stat().st_size > size:
        os.truncate(path, size)
    return path.open("a" if is_own else "w", encoding="utf-8", newline="")


def _save(run: StreamRun, outputs: Outputs, file: IO[str] | None) -> None:
    if run.model is None:
        return
    if outputs.checkpoint is not None:
        if file is not None and file is not sys.stdout and Path(file.name).is_file():
            # The predictions reach the disk before the checkpoint that counts on them.
            os.fsync(file.fileno())
            run.output = str(Path(file.name).resolve()), file.tell()
        run.save(outputs.checkpoint)
    if outputs.plot is not None and run.scores.n_scored:
        from evorules.report.figures import save_figure
        from evorules.report.stream_plot import WINDOW, stream_figure

        summary, scores = run.summary(), run.scores
        figure = stream_figure(*scores.over_time(WINDOW), WINDOW * scores.span, summary)
        save_figure(figure, outputs.plot)


class _Stopper:
    """Holds back a stop until a batch is done, as half of one could not be checkpointed.

    A second stop is not held back.
    """

    def __init__(self) -> None:
        self.is_between_batches, self._is_stopping = True, False

    def __enter__(self) -> "_Stopper":
        is_main = threading.current_thread() is threading.main_thread()
        numbers = _STOP_SIGNALS if is_main else ()
        self._handlers = {number: signal.signal(number, self._stop) for number in numbers}
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def _stop(self, *_: object) -> None:
        if self.is_between_batches or self._is_stopping:
            raise KeyboardInterrupt
        self._is_stopping = True

    @contextmanager
    def deferred(self) -> Iterator[None]:
        self.is_between_batches = False
        yield
        self.is_between_batches = True
        if self._is_stopping:
            self._is_stopping = False
            raise KeyboardInterrupt
