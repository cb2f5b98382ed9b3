"""Checks of the counts, rates and seeds that the generators take."""

from numbers import Integral, Real
from typing import Any

import numpy as np

Seed = int | np.random.RandomState | np.random.Generator | None


def check_counts(minimum: int, **counts: Any) -> None:
    """Require each keyword to be an integer of at least `minimum`."""
    for name, count in counts.items():
        if not isinstance(count, Integral) or isinstance(count, bool) or int(count) < minimum:
            raise ValueError(f"{name} must be an integer of at least {minimum}, got {count!r}.")


def check_amounts(maximum: float = np.inf, **amounts: Any) -> None:
    """Require each keyword to be a finite number from 0 to `maximum`."""
    for name, amount in amounts.items():
        value = float(amount) if isinstance(amount, Real) else np.nan
        if not (np.isfinite(value) and 0 <= value <= maximum):
            bound = "or more" if maximum == np.inf else f"to {maximum:g}"
            raise ValueError(f"{name} must be a finite number, 0 {bound}, got {amount!r}.")


def generator(random_state: Seed) -> np.random.Generator:
    """Turn a `random_state` of scikit-learn's kind into a NumPy generator."""
    if isinstance(random_state, np.random.RandomState):
        return np.random.default_rng(random_state.randint(2**31 - 1, size=4))
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError) as error:
        raise ValueError(
            "random_state must be None, an integer from 0, a RandomState or a Generator, "
            f"got {random_state!r}."
        ) from error
