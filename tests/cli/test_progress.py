"""The speed and the time left that the command line shows."""

from ownwords.cli.terminal import _Pace
from ownwords.runtime.progress import Task


def test_a_slow_first_step_does_not_count_towards_the_time_left():
    task, pace = Task("Reading", 100, "texts", None), _Pace()
    assert pace.status(task, 0.0) == "0%"
    task.advance(1)
    assert pace.status(task, 30.0) == "1%"
    task.advance(9, "loss 2.5")
    assert pace.status(task, 39.0) == "10%, 1 texts/s, 1:30 left, loss 2.5"
