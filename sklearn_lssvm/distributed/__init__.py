"""Training on data that stays on the workers of a Dask cluster. Needs the ``dask`` extra."""

from sklearn_lssvm.distributed._fit import fit

__all__ = ["fit"]
