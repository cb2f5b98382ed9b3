"""Data in pieces. A plain fit has one, in this process; `distributed` has many, on workers."""

from collections.abc import Callable
from typing import Any

from sklearn_lssvm.solver.planes import Planes
from sklearn_lssvm.solver.problem import Problem

#: Gets a piece's value and then further arguments. It must be picklable, and change no value.
Step = Callable[..., Any]


class Pieces:
    """A value for each piece of the data."""

    def __init__(self, value: Any) -> None:
        self._value = value

    def gather(self, step: Step, *args: Any) -> list[Any]:
        """Return each piece's result, here."""
        return [step(self._value, *args)]

    def derive(self, step: Step, *args: Any) -> "Pieces":
        """Return each piece's result, left where the piece is."""
        return Pieces(step(self._value, *args))

    def amend_first(self, step: Step, *args: Any) -> "Pieces":
        """Like `derive` for the first piece. The others stay as they are."""
        return self.derive(step, *args)

    def features(self, describe: Step) -> Any:
        """Return a description of the features, which all pieces that give one must share."""
        return describe(self._value)

    def planes(self, inference: Step, *args: Any) -> Planes:
        """For pieces that are problems: return an inference's planes, as `joined` has them."""
        return inference(self._value, *args)

    def joined(self) -> Problem:
        """For pieces that are problems: return the problem of all their samples."""
        return self._value
