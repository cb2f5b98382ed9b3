"""Checks of the counts, rates and seeds that the generators take."""

from typing import Any

import numpy as np

from sklearn_lssvm.validation.parameters import check_integer, check_number

Seed = int | np.random.RandomState | np.random.Generator | None


def check_counts(minimum: int, **counts: Any) -> None:
    for name, count in counts.items():
        check_integer(name, count, minimum)


def check_amounts(maximum: float = np.inf, **amounts: Any) -> None:
    for name, amount in amounts.items():
        check_number(name, amount, 0, maximum)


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
