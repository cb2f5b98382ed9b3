"""Telling the user how training goes: `verbose`, and scikit-learn's callbacks."""

from collections.abc import Callable
from functools import partial
from typing import Any

from sklearn_lssvm._sklearn_hooks import root_task
from sklearn_lssvm.solver.cccp import Monitor, Solution


class Printer(Monitor):
    """Prints a line for each round."""

    def __init__(self, n_init: int, attempt: int) -> None:
        self._prefix = f"start {attempt + 1}/{n_init}, " if n_init > 1 else ""

    def end_round(self, solution: Solution) -> bool:
        print(
            f"{self._prefix}round {len(solution.curve)}: J = {solution.objective:.6g}, "
            f"dual gap {solution.gap:.1e}",
            flush=True,
        )
        return False


class CallbackTasks:
    """Presents a fit to the callbacks as a tree of tasks: fit, then restarts if any, then rounds.

    `fitted` gives the attributes that the estimator would have if it stopped at a solution.
    """

    def __init__(
        self, estimator: Any, fitted: Callable[[Solution], dict[str, Any]], n_init: int, **data: Any
    ) -> None:
        self._estimator, self._fitted, self._n_init, self._data = estimator, fitted, n_init, data
        n_subtasks = n_init if n_init > 1 else estimator.max_iter
        self.root = root_task(estimator, max_subtasks=n_subtasks, sequential=n_init == 1)
        self.begin(self.root)

    def begin(self, task: Any) -> None:
        task.call_on_fit_task_begin(estimator=self._estimator, **self._data)

    def end(self, task: Any, solution: Solution) -> bool:
        attributes = partial(self._fitted, solution)
        return task.call_on_fit_task_end(
            estimator=self._estimator, reconstruction_attributes=attributes, **self._data
        )

    def monitor(self, attempt: int) -> Monitor:
        printer = Printer(self._n_init, attempt) if self._estimator.verbose else Monitor()
        if self._n_init == 1:
            return _RoundTasks(self, self.root, printer)
        restart = self.root.subcontext("restart", attempt, max_subtasks=self._estimator.max_iter)
        self.begin(restart)
        return _RoundTasks(self, restart, printer)


class _RoundTasks(Monitor):
    def __init__(self, tasks: CallbackTasks, parent: Any, printer: Monitor) -> None:
        self._tasks, self._parent, self._printer = tasks, parent, printer

    def begin_round(self) -> None:
        self._round = self._parent.subcontext("round")
        self._tasks.begin(self._round)

    def end_round(self, solution: Solution) -> bool:
        self._printer.end_round(solution)
        return self._tasks.end(self._round, solution)

    def end_run(self, solution: Solution) -> None:
        if self._parent is not self._tasks.root:
            self._tasks.end(self._parent, solution)
