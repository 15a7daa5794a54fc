"""The map that shares work among threads."""

import time
from threading import Barrier, current_thread, main_thread

import pytest

from evorules.threads import threads


@pytest.mark.parametrize("n_jobs", [None, 2, 5])
@pytest.mark.parametrize("count", [0, 1, 100])
def test_results_come_in_the_order_of_the_items(n_jobs, count):
    with threads(n_jobs) as map_tasks:
        assert map_tasks(str, range(count)) == [*map(str, range(count))]


def test_as_many_tasks_run_at_once_as_there_are_jobs():
    meeting = Barrier(3, timeout=60)
    with threads(3) as map_tasks:
        assert sorted(map_tasks(lambda _: meeting.wait(), range(3))) == [0, 1, 2]


@pytest.mark.parametrize("in_the_caller", [True, False])
def test_an_error_on_any_thread_reaches_the_caller_and_ends_the_work(in_the_caller):
    done = []

    def task(item):
        if (current_thread() is main_thread()) == in_the_caller:
            raise KeyError(item)
        time.sleep(0.01)
        done.append(item)

    with pytest.raises(KeyError), threads(2) as map_tasks:
        map_tasks(task, range(1000))
    assert len(done) < 999


def test_a_task_may_use_the_map_itself():
    meeting = Barrier(2, timeout=60)

    def task(count):
        meeting.wait()
        return map_tasks(str, range(count))

    with threads(2) as map_tasks:
        assert map_tasks(task, [2, 3]) == [["0", "1"], ["0", "1", "2"]]
