"""Finding the model inside what a user passed."""

from typing import Any

from sklearn.pipeline import Pipeline


def final_step(estimator: Any) -> Any:
    """Return the model at the end of any nest of fitted searches and pipelines."""
    if isinstance(estimator, Pipeline):
        return final_step(estimator[-1])
    if hasattr(estimator, "best_estimator_"):
        return final_step(estimator.best_estimator_)
    return estimator
