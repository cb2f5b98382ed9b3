"""From a few verdicts, and what a table tells by itself, to a guess at every item's cluster.

Scattered pairs cannot show how one false link merges two clusters, nor how items compete for a
partner. So a classifier of pairs learns from the verdicts and the last guess, and clusters the
items anew within the verdicts, a few times over. The clusterer then trains on those clusters.
"""

from itertools import product
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import logit

from sklearn_lssvm.base.scaling import Scaling
from sklearn_lssvm.data.ids import with_singletons
from sklearn_lssvm.runtime.kernels import Floats
from sklearn_lssvm.solver import Pieces
from sklearn_lssvm.tasks.cluster.calibration import fit_odds, hardest
from sklearn_lssvm.tasks.cluster.graphs.edge_features import pair_rows, weighted_total
from sklearn_lssvm.tasks.cluster.graphs.packing import Clustered
from sklearn_lssvm.tasks.cluster.linking import Decoding, Linker, clusters_of
from sklearn_lssvm.tasks.cluster.matching import bipartite, partners
from sklearn_lssvm.tasks.cluster.structure import choose_structure
from sklearn_lssvm.tasks.cluster.truth import Mask, Truth

_ROUNDS = 4
_SPREAD = 0.5  # of a scaled feature, as is usual for a similarity from −1 to 1
# A known entity and a known false pair add this share of the guess's weight to each class. So many
# verdicts overrule the guess, while those of one kind, which could only push the threshold, do not.
_VERDICT_SHARE = 0.01
# Of each class, the known pairs that outweigh a table which shows no duplicates by itself.
_ENOUGH = 10
# Until the last round a doubtful link is kept, or the classifier would never see a hard one.
_LIKELY_ENOUGH = 0.3


def needs_guess(piece: Clustered) -> bool:
    """Whether a table has made a first guess, or judged pairs leave open a pair of their items."""
    truth, edges = piece.truth, piece.graphs.edges
    is_mentioned = np.full(len(truth.labels), piece.guess is not None)
    is_mentioned[truth.pairs] = True
    if not is_mentioned.any():
        return False
    return not truth.verdicts(edges[is_mentioned[edges].all(axis=1)])[0].all()


def guess_clusters(data: Pieces, structure: str) -> Pieces:
    """Give every item an id that agrees with what is known."""
    n_true, n_false, n_guessed, n_tables = np.sum(data.gather(_counts), axis=0)
    if not n_guessed and min(n_true, n_false) < (_ENOUGH if n_tables else 1):
        data = data.derive(_unlinked)
    model = _fit(data, None)
    if model is not None and structure == "auto":
        structure = choose_structure(data, _clearly_true, model)
    if structure != "matching" and any(data.gather(_has_gaps)):
        # Couples may have further records, so only the pairs between two of them count as false.
        between = _fit(data, model, between=True)
        model = model if between is None else between
    for turn in range(_ROUNDS):
        model = _fit(data, model) if turn else model
        if model is None:
            break
        least_chance = _LIKELY_ENOUGH if turn < _ROUNDS - 1 else 0.5
        if structure == "matching":
            data = _rematched(data, model, least_chance)
        else:
            # At half the log-odds, a pair's vote is its probability.
            leeway = 0.0 if structure == "forest" else np.inf
            decoding = Decoding(structure, logit(least_chance) / 2, leeway, quorum=0.5)
            data = data.derive(_relinked, model / 2, decoding)
    return data.derive(_as_ids)


def _beliefs(piece: Clustered) -> tuple[Mask, Mask, Mask]:
    """Mark the edges that are known, those that are only guessed, and the true ones among both."""
    is_known, is_inside = piece.truth.verdicts(piece.graphs.edges)
    counts = piece.edge_weights() > 0
    if piece.guess is None:
        return is_known & counts, np.zeros_like(is_known), is_inside & counts
    left, right = piece.guess[piece.graphs.edges.T]
    is_guessed = (np.maximum(left, right) >= 0) & ~is_known & counts
    return is_known & counts, is_guessed, (is_inside & counts) | (is_guessed & (left == right))


def _has_gaps(piece: Clustered) -> bool:
    return piece.guess is not None and piece.guess.min(initial=0) < 0


def _counts(piece: Clustered) -> list[Any]:
    is_known, is_guessed, same = _beliefs(piece)
    masks = is_known & same, is_known & ~same, is_guessed
    return [*map(np.count_nonzero, masks), piece.guess is not None]


def _odds(piece: Clustered, model: Floats) -> Floats:
    if not len(piece.graphs.edges):
        return np.empty(0)
    return piece.features.scores(np.append(model[:-1], 0)[: piece.features.width], 1) + model[-1]


def _examples(piece: Clustered, model: Floats | None, between: bool) -> list[Any]:
    """Return the features, classes and weights of some true and false edges, known or guessed."""
    is_known, is_guessed, same = _beliefs(piece)
    if not (is_known | is_guessed).any():
        return []
    if between and piece.guess is not None:
        is_guessed &= (piece.guess[piece.graphs.edges] >= 0).all(axis=1)
    if model is None:  # The difference of the class means is enough to tell which pairs are hard.
        other = (is_known | is_guessed) & ~same
        factors = same / max(same.sum(), 1) - other / max(other.sum(), 1)
        scores = piece.features.scores(weighted_total(piece.features, factors), 1)
    else:
        scores = _odds(piece, model)
    n_known, n_guessed = np.bincount(same[is_known], minlength=2), int(same[is_guessed].sum())
    n_entities = len(np.unique(piece.truth.labels[piece.graphs.edges[is_known & same, 0]]))
    share = min(_VERDICT_SHARE * min(n_entities, n_known[0]), 1)
    extra = share * n_guessed / np.maximum(n_known, 1)  # for each known pair, by its class
    examples = []
    for kind, is_true in product([is_known, is_guessed], [1, 0]):
        if len(edges := np.flatnonzero(kind & (same == is_true))):
            chosen, counts = hardest(-scores[edges] if is_true else scores[edges])
            edges, factor = edges[chosen], 1 + extra[is_true] * (kind is is_known)
            weights = factor * counts * piece.edge_weights()[edges]
            examples.append((pair_rows(piece.features, edges), same[edges], weights))
    return examples


def _fit(data: Pieces, last: Floats | None, between: bool = False) -> Floats | None:
    """Return the weights of the log-odds and last their constant, or None for one class."""
    examples = [part for parts in data.gather(_examples, last, between) for part in parts]
    if len({same[0] for _, same, _ in examples}) < 2:
        return None
    parts, *columns = zip(*examples, strict=True)
    rows = sparse.vstack(parts, "csr") if any(map(sparse.issparse, parts)) else np.vstack(parts)
    same, weights = map(np.concatenate, columns)
    balanced = weights / np.where(same, weights @ same, weights @ ~same)
    scaling = Scaling.of(Pieces((rows, balanced)), centred=True)
    scaling = scaling._replace(factor=scaling.factor * _SPREAD)
    model = fit_odds(scaling.applied(rows), same, weights)
    return np.append(*scaling.to_model(model[:-1], model[-1]))


def _clearly_true(piece: Clustered, model: Floats) -> Mask:
    """Mark the edges that score as well as the better half of those that are held to be true."""
    odds, same = _odds(piece, model), _beliefs(piece)[2]
    return odds >= np.median(odds[same]) if same.any() else same


def _rematched(data: Pieces, model: Floats, least_chance: float) -> Pieces:
    """Learn from the links so far, and their rivals, which links of a new matching are right."""
    true, rivals = map(np.concatenate, zip(*data.gather(_true_and_rival_odds, model), strict=True))
    # In margins, a usual link gets +1, and nearly every item has a rival above −1.
    high = np.median(true)
    low = np.quantile(np.append(rivals, high - 1), 0.01, method="lower").clip(max=high - 1)
    model = 2 * model / (high - low)
    model[-1] -= (high + low) / (high - low)
    examples = zip(*data.gather(_partner_examples, model), strict=True)
    ratio = partners.fit_ratio(*map(np.concatenate, examples))
    return data.derive(
        _relinked, model, Decoding("matching", None, ratio=ratio, least_chance=least_chance)
    )


def _around_links(piece: Clustered, model: Floats) -> tuple[Any, Floats, Mask]:
    """Return the edges at items with a partner, their odds, and which of them are true."""
    edges, same = bipartite.across(piece.graphs), _beliefs(piece)[2]
    is_near = np.isin(edges, edges[same]).any(axis=1)
    return edges[is_near], _odds(piece, model)[is_near], same[is_near]


def _true_and_rival_odds(piece: Clustered, model: Floats) -> tuple[Floats, Floats]:
    edges, odds, same = _around_links(piece, model)
    best = np.full(len(piece.truth.labels), -np.inf)
    np.maximum.at(best, edges[~same].ravel(), odds[~same].repeat(2))
    rivals = best[edges[same].ravel()]
    return odds[same], rivals[np.isfinite(rivals)]


def _partner_examples(piece: Clustered, model: Floats) -> tuple[Floats, Mask]:
    return partners.examples(*_around_links(piece, model))


def _relinked(piece: Clustered, model: Floats, decoding: Decoding) -> Clustered:
    links = Linker(piece.graphs, _odds(piece, model), decoding, 1).around(piece.truth)
    guess = clusters_of(piece.graphs, links, piece.truth)
    if decoding.structure == "matching":  # An item that is left over may yet have a partner.
        guess = np.where(np.bincount(guess)[guess] > 1, guess, -1)
    return piece._replace(guess=guess)


def _unlinked(piece: Clustered) -> Clustered:
    return piece._replace(guess=clusters_of(piece.graphs, np.empty(0, np.int64), piece.truth))


def _as_ids(piece: Clustered) -> Clustered:
    truth = piece.truth
    labels = with_singletons(truth.labels if piece.guess is None else piece.guess)
    ids = Truth(labels, np.zeros_like(truth.judged), truth.pairs[:0], truth.same[:0])
    return piece._replace(truth=ids, guess=None)
