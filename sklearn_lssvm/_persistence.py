"""The format version that pickles carry, and the way from older formats to this one."""

import inspect
from typing import Any

from sklearn.base import BaseEstimator

#: Raise this with the first change of parameters or stored state after a release.
FORMAT_VERSION = 2


class Versioned:
    """Stamps an object's pickle, migrates an older one, and refuses one from a later release."""

    def _migrate(self, version: int) -> None:
        """Add the state that a pickle of an older `version` lacks, beyond new parameters."""

    def __getstate__(self) -> dict[str, Any]:
        state: Any = super().__getstate__() if isinstance(self, BaseEstimator) else vars(self)
        return {**state, "_format_version": FORMAT_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        version = state.pop("_format_version", 1)  # Format 1 stamped only the estimators.
        if version > FORMAT_VERSION:
            raise ValueError(
                f"This {type(self).__name__} was saved in format {version}, but this release of "
                f"sklearn-lssvm reads formats up to {FORMAT_VERSION}. Upgrade sklearn-lssvm."
            )
        is_old = version < FORMAT_VERSION
        if isinstance(self, BaseEstimator):
            super().__setstate__(_defaults(type(self)) | state if is_old else state)  # type: ignore[misc]
        else:
            vars(self).update(state)
        if is_old:
            self._migrate(version)


def _defaults(cls: type) -> dict[str, Any]:
    """Return the defaults of our parameters. That of a new one keeps the behaviour from before."""
    return {
        name: parameter.default
        for ours in reversed(cls.__mro__)
        if ours.__module__.startswith("sklearn_lssvm")
        for name, parameter in inspect.signature(ours.__init__).parameters.items()  # type: ignore[misc]
        if parameter.default is not parameter.empty
    }
