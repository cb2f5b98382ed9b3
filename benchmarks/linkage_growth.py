"""How the time and the memory of de-duplicating and of linking grow with the number of rows."""

import time
from collections.abc import Callable
from typing import Any

from sklearn.pipeline import make_pipeline

from benchmarks.measure import peak_memory, table
from benchmarks.record_data import generated
from sklearn_lssvm import LatentSSVMClusterer, metrics
from sklearn_lssvm.features import RecordPairs

Job = tuple[Callable[[], Any], Any]  # what finds the clusters, and the true ones


def deduplicate(n_records: int) -> Job:
    """One table, without labels."""
    records, people = generated(n_records // 2, seed=0)
    model = make_pipeline(RecordPairs(), LatentSSVMClusterer())
    return lambda: model.fit_predict(records.drop(columns="source")), people


def link(n_records: int) -> Job:
    """Train on two tables of `n_records` each, with ids, and link two others."""
    train, (records, people) = generated(n_records, seed=0), generated(n_records, seed=1)
    model = make_pipeline(RecordPairs(source="source"), LatentSSVMClusterer())
    return lambda: model.fit(*train).predict(records), people


def measure(job: Callable[[int], Job], n_records: int) -> list[str]:
    (run, people), found = job(n_records), []
    start = time.process_time()
    memory = peak_memory(lambda: found.extend(run()))
    seconds, f1 = time.process_time() - start, metrics.pairwise(people, found).f1
    return [job.__name__, f"{n_records:,}", f"{seconds:.1f}", f"{memory:.0f}", f"{f1:.4f}"]


if __name__ == "__main__":
    for job in (deduplicate, link):
        measure(job, 6_000)  # which loads the kernels
        rows = [measure(job, n_records) for n_records in (10_000, 100_000, 10_000)]
        table(["job", "records", "seconds", "MiB", "pairwise F1"], rows)
