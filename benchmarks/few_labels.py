"""De-duplication with missing ids, with 300 judged pairs, and among nearly empty records."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline

from benchmarks import data, record_data
from benchmarks.measure import spread, table
from benchmarks.pairwise import join
from benchmarks.record_data import Labelled
from sklearn_lssvm import KnownPairs, LatentSSVMClusterer, PairGraph, link_table, metrics
from sklearn_lssvm.features import RecordPairs

TABLES = {"restaurants": data.restaurants, "Cora": data.cora, "FEBRL 3": record_data.febrl3}
N_SPLITS, N_JUDGED = 3, 300


def fitted(records: pd.DataFrame, y: object) -> Pipeline:
    return make_pipeline(RecordPairs(), LatentSSVMClusterer()).fit(records, y)


def missing_ids(whole: Labelled, seed: int) -> dict[str, float]:
    """Give ids to a third of the entities, and score the rest."""
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(whole[1]))
    records, entities = whole[0].iloc[order], whole[1][order]
    has_id = (rng.permutation(entities.max() + 1) % 3 == 0)[entities]
    ids, rest = np.where(has_id, entities, np.nan), np.where(has_id, np.nan, entities)
    return {
        "other ids missing": fitted(records, ids).score(records, rest),
        "other rows dropped": fitted(records[has_id], ids[has_id]).score(records, rest),
    }


def judged_pairs(whole: Labelled, seed: int) -> dict[str, float]:
    """Judge candidate pairs of one half, and score the other."""
    (records, entities), (new, truth) = record_data.halves(*whole, seed)
    graph, test = RecordPairs().fit(records).transform([records, new])
    same, rng, scores = np.equal(*entities[graph.edges.T]), np.random.default_rng(seed), {}
    by_class = [rng.permutation(np.flatnonzero(side))[: N_JUDGED // 2] for side in (same, ~same)]
    choices = {
        "at random": rng.choice(len(same), N_JUDGED, replace=False),
        "half of them true": np.concatenate(by_class),
    }
    for way, chosen in choices.items():
        known = KnownPairs(graph.edges[chosen], same[chosen])
        alone = PairGraph(graph.n_items, known.pairs, graph.features[chosen])
        odds = LogisticRegression().fit(alone.features, known.same).decision_function(test.features)
        clusters = {
            "KnownPairs": LatentSSVMClusterer().fit(graph, known).predict(test),
            "logistic, best first": join(test, odds, "antecedent", 0),
            "forest on those pairs alone": LatentSSVMClusterer().fit(alone, known).predict(test),
        }
        scores |= {f"{way}: {k}": metrics.conll_score(truth, v) for k, v in clusters.items()}
    return scores


def nearly_empty(whole: Labelled, seed: int) -> dict[str, float]:
    """Add 1% of rows with one field or none, and return how far F1 on the other rows moves."""
    rng = np.random.default_rng(seed)
    train, test = record_data.halves(*whole, seed)
    dirty_train, dirty_test = (with_nearly_empty_rows(*half, rng) for half in (train, test))
    clean, dirty = fitted(*train), fitted(*dirty_train)

    def moved(model: Pipeline, records: pd.DataFrame) -> float:
        found = model.predict(records)[: len(test[1])]
        return abs(metrics.conll_score(test[1], found) - clean.score(*test))

    return {
        "in training": moved(dirty, test[0]),
        "in prediction": moved(clean, dirty_test[0]),
        "in both": moved(dirty, dirty_test[0]),
    }


def with_nearly_empty_rows(
    records: pd.DataFrame, ids: np.ndarray, rng: np.random.Generator
) -> Labelled:
    """Each new row is an entity of its own. It is blank, or has one value of another row."""
    rows = records.sample(-(-len(records) // 100), random_state=rng)
    kept = [rng.choice([None, *row.dropna().index]) for _, row in rows.iterrows()]
    rows = rows.where(np.equal.outer(np.array(kept, object), records.columns.to_numpy()))
    return pd.concat([records, rows]), np.append(ids, ids.max() + 1 + np.arange(len(rows)))


def report(title: str, trial: Callable, names: list[str], summary: Callable = spread) -> None:
    columns = {}
    for name in names:
        whole = TABLES[name]()
        columns[name] = pd.DataFrame(trial(whole, seed) for seed in range(N_SPLITS)).apply(summary)
    table([title, *names], pd.DataFrame(columns).itertuples())


def even_and_odd() -> None:
    rows = []
    for name, load in TABLES.items():
        records, entities = load()
        is_even = entities % 2 == 0
        model, truth = fitted(records[is_even], entities[is_even]), entities[~is_even]
        graph = model[0].transform(records[~is_even])
        same = np.equal(*truth[graph.edges.T])
        brier = np.mean((link_table(model[-1], graph)["probability"] - same) ** 2)
        rows.append([name, model[-1].score(graph, truth), f"{brier:.5f}", f"{same.var():.5f}"])
    table(["all ids", "CoNLL F1", "Brier score", "that of a constant"], rows)


def main() -> None:
    even_and_odd()
    report("CoNLL F1", missing_ids, ["Cora", "FEBRL 3"])
    report("CoNLL F1", judged_pairs, ["Cora", "FEBRL 3"])
    report("largest change of CoNLL F1", nearly_empty, list(TABLES), np.max)


if __name__ == "__main__":
    main()
