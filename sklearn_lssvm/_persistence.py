"""The format version that pickles carry."""

from typing import Any

#: Raise this when the fitted state changes, and migrate older states in `__setstate__`.
FORMAT_VERSION = 1


class Versioned:
    """Stamps an estimator's pickle, and refuses one that a later release wrote."""

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_format_version": FORMAT_VERSION}  # type: ignore[dict-item]

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        version = state.pop("_format_version")
        if version > FORMAT_VERSION:
            raise ValueError(
                f"This {type(self).__name__} was saved in format {version}, but this release of "
                f"sklearn-lssvm reads formats up to {FORMAT_VERSION}. Upgrade sklearn-lssvm."
            )
        super().__setstate__(state)  # type: ignore[misc]
