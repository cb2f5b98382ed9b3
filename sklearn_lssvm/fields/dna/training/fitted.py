"""From trained weights to motifs as users see them: matrices, their thresholds and their test."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sklearn_lssvm.fields.dna.matrix import UNIT, Matrix, site_scores, trimmed
from sklearn_lssvm.fields.dna.sequences import BASES
from sklearn_lssvm.fields.dna.training.contrast import base_frequencies, best_threshold
from sklearn_lssvm.fields.dna.training.held_out import HeldOut
from sklearn_lssvm.fields.dna.training.packed import Sequences
from sklearn_lssvm.fields.dna.training.problem import MotifProblem, SiteFeatures
from sklearn_lssvm.fields.dna.training.sites import Sites
from sklearn_lssvm.runtime.kernels import Floats
from sklearn_lssvm.solver import Pieces

_Found = tuple[MotifProblem, list[Sites]]


def fitted_motifs(
    problems: Pieces,
    features: SiteFeatures,
    weights: Floats,
    cuts: dict[int, float],
    held_out: HeldOut | None,
) -> tuple[dict[str, Any], Floats]:
    """Return the fitted attributes that describe the motifs, and their p-values.

    A matrix counts the bases in the positives' best windows, down to the score at which these are
    most enriched, or to its entry in `cuts`. Its threshold then gives as many positives a site.
    """
    found, both_strands = problems.derive(_found, weights), features.both_strands
    positive, weight, *scores = map(np.concatenate, zip(*found.gather(_scores), strict=True))
    least = [cuts.get(k, best_threshold(own, positive, weight)[0]) for k, own in enumerate(scores)]
    parts = found.gather(_site_counts, least, features.width)
    counts, n_sites, in_negatives = map(partial(np.sum, axis=0), zip(*parts, strict=True))
    counts[n_sites == 0] = 1.0
    frequencies = counts / counts.sum(axis=2, keepdims=True)
    background = base_frequencies(in_negatives / weight[~positive].sum(), both_strands)

    units: list[Any] = [
        site_scores(Matrix("", trimmed(whole, n, background), n, both_strands), background)[0]
        for whole, n in zip(frequencies, n_sites, strict=True)
    ]
    ranked = np.sort(np.hstack(problems.gather(_positives_scores, units)))
    thresholds = np.where(n_sites, ranked[range(len(units)), -n_sites], np.inf)
    p_values, shares = np.full(len(units), np.nan), np.full((len(units), 2), np.nan)
    if held_out:
        p_values = held_out.test(partial(_reach, features, weights, least))
        tested = held_out.contrast
        scores = [tested.counted_scores(tested.best_sites(matrix, 1)) for matrix in units]
        shares = (scores >= thresholds[:, None]) @ tested.shares().T
    attributes = {
        "frequencies_": frequencies,
        "consensus_": [
            "".join(BASES[base] if n else "N" for base in motif.argmax(axis=1))
            for motif, n in zip(counts, n_sites, strict=True)
        ],
        "n_sites_": n_sites,
        "thresholds_": thresholds * UNIT,
        "background_frequencies_": background,
        "_site_shares_": shares.round(12),  # A sum of shares may round to above 1.
    }
    return attributes, p_values


def _found(problem: MotifProblem, weights: Floats) -> _Found:
    sequences = problem.contrast.sequences
    return problem, problem.features.chosen_sites(sequences, weights, problem.n_threads)


def _scores(found: _Found) -> list[NDArray[Any]]:
    contrast, sites = found[0].contrast, found[1]
    return [contrast.positive, contrast.sample_weight, *map(contrast.counted_scores, sites)]


def _site_counts(found: _Found, thresholds: list[float], width: int) -> tuple[Any, Any, Floats]:
    """Return the weighted bases in each motif's sites, their number, and the negatives' bases."""
    contrast, counts, n_sites = found[0].contrast, [], []
    for sites, threshold in zip(found[1], thresholds, strict=True):
        chosen = np.flatnonzero((contrast.counted_scores(sites) >= threshold) & contrast.positive)
        counts.append(contrast.bases(sites, chosen, contrast.sample_weight[chosen], width))
        n_sites.append(len(chosen))
    bases = contrast.sequences.word_counts(1, False, n_threads=found[0].n_threads)
    return counts, n_sites, (contrast.sample_weight * ~contrast.positive) @ bases


def _positives_scores(problem: MotifProblem, matrices: list[Any]) -> Floats:
    contrast = problem.contrast
    found = (contrast.best_sites(matrix, problem.n_threads) for matrix in matrices)
    return np.array([contrast.counted_scores(sites)[contrast.positive] for sites in found])


def _reach(
    features: SiteFeatures, weights: Floats, cuts: list[float], sequences: Sequences
) -> NDArray[np.bool_]:
    found = zip(features.chosen_sites(sequences, weights, 1), cuts, strict=True)
    return np.array([sites.reach(cut) for sites, cut in found])
