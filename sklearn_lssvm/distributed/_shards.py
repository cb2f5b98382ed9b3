"""Values that live on Dask workers, and functions mapped over them."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sklearn_lssvm._extras import require
from sklearn_lssvm.sets import PairGraph, is_list_of_sets


class Data(NamedTuple):
    """The arguments of `fit` that one shard holds."""

    X: Any
    y: Any
    sample_weight: Any = None
    groups: Any = None


class _Held:
    """Tells Dask that a value weighs as much as its shard, so that it is not moved lightly."""

    def __init__(self, value: Any, n_bytes: int) -> None:
        self.value, self.n_bytes = value, n_bytes

    def __sizeof__(self) -> int:
        return self.n_bytes


class Shards:
    """One value for each shard, by the shard's number.

    Every task is a pure function of its shard. So if a worker is lost, Dask can make its values
    again from wherever the shards came from.
    """

    def __init__(self, client: Any, futures: dict[int, Any]) -> None:
        self._client, self._futures = client, futures

    @classmethod
    def of(cls, client: Any, shards: Iterable[Any]) -> "Shards":
        """Take futures or delayed values, and hold `Data` for each that has samples."""
        kinds = (
            require("distributed", extra="dask").Future,
            require("dask.delayed", extra="dask").Delayed,
        )
        futures = {}
        for number, shard in enumerate([shards] if isinstance(shards, kinds) else shards):
            if not isinstance(shard, kinds):
                raise ValueError(
                    f"Shard {number} is a {type(shard).__name__}, but shards must be Dask futures "
                    "or delayed values of (X, y), such as client.submit(load, path)."
                )
            source = shard if isinstance(shard, kinds[0]) else client.compute(shard)
            futures[number] = client.submit(partial(_unpack, number), source, pure=False)
        held = cls(client, futures)
        return held.where(held.gather(_has_samples))

    @property
    def numbers(self) -> list[int]:
        return list(self._futures)

    def where(self, kept: Iterable[Any]) -> "Shards":
        pairs = zip(self._futures.items(), kept, strict=True)
        return Shards(self._client, dict(pair for pair, is_kept in pairs if is_kept))

    def __or__(self, other: "Shards") -> "Shards":
        """Join with `other`, whose values replace these where both have a shard."""
        return Shards(self._client, self._futures | other._futures)

    def derive(self, function: Callable[..., Any], *args: Any) -> "Shards":
        """Return ``function(value, *args)`` of each value, left on the workers."""
        return Shards(self._client, self._submit(_derive, function, args))

    def gather(self, function: Callable[..., Any], *args: Any) -> list[Any]:
        """Return ``function(value, *args)`` of each value, here."""
        return self._client.gather(list(self._submit(_apply, function, args).values()))

    def _submit(self, task: Callable[..., Any], function: Any, args: Any) -> dict[int, Any]:
        # Inside a partial, Dask leaves the arguments alone instead of searching them for tasks.
        return {
            number: self._client.submit(partial(task, number, function, args), future, pure=False)
            for number, future in self._futures.items()
        }


def _unpack(number: int, shard: Any) -> _Held:
    is_pair = isinstance(shard, tuple | list) and len(shard) in (2, 3) and shard[1] is not None
    extra = shard[2] if is_pair and len(shard) == 3 else {}
    if not (is_pair and isinstance(extra, dict) and set(extra) <= {"sample_weight", "groups"}):
        raise ValueError(
            f"Shard {number} must be (X, y), or (X, y, params) with a dict that holds "
            f"sample_weight or groups, got {shard!r:.60}."
        )
    n_bytes = require("dask.sizeof", extra="dask").sizeof(shard)
    return _Held(Data(shard[0], shard[1], **extra), n_bytes)


def _has_samples(data: Data) -> bool:
    """Tell a shard that adds nothing to J. Malformed ones pass, to be refused with a reason."""
    if data.sample_weight is not None and np.all(np.asarray(data.sample_weight) == 0):
        return False
    sets = data.X if is_list_of_sets(data.X) else [data.X]
    labels = data.y if is_list_of_sets(data.X) else [data.y]
    return not all(map(_is_empty, [*sets, *labels]))


def _is_empty(values: Any) -> bool:
    if isinstance(values, PairGraph):
        return not values.n_items
    return not values if isinstance(values, list | tuple) else np.shape(values)[:1] == (0,)


def _derive(number: int, function: Callable[..., Any], args: Any, held: _Held) -> _Held:
    return _Held(_apply(number, function, args, held), held.n_bytes)


def _apply(number: int, function: Callable[..., Any], args: Any, held: _Held) -> Any:
    try:
        return function(held.value, *args)
    except ValueError as error:
        raise ValueError(f"In shard {number}: {error}") from error
