"""First guesses: at the weights, the tags that y leaves open, and each row's state in its tag."""

from functools import reduce
from math import prod
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.sparsefuncs import mean_variance_axis

from sklearn_lssvm.base.k_means import k_means
from sklearn_lssvm.base.unscaled import some_rows
from sklearn_lssvm.runtime.kernels import Floats, kernel
from sklearn_lssvm.solver import Pieces
from sklearn_lssvm.tasks.tag.model import Bias, Shape
from sklearn_lssvm.tasks.tag.problem import TagProblem

_N_BATCHES, _N_EPOCHS, _LEAST_STEPS = 10, 12, 60
_QUICK_EPOCHS = 3  # where every tag is known
_FIRST_NOISE, _ROW_STEP, _LINK_STEP = 0.5, 0.5, 0.2  # in margins

# k-means sees at most this many rows of a tag from each piece. More would not improve a start.
_ROWS_FOR_CENTRES = 1000


def descended_weights(
    problems: Pieces, shape: Shape, C: float, rng: np.random.Generator, *, annealing: bool
) -> Floats:
    """Lower J for one state a tag by stochastic gradient steps, averaged, with AdaGrad's sizes.

    CCCP holds on to the tags of its first completion. These steps complete them anew each time,
    if `annealing` with a fading Gumbel noise, so that candidates share a row while they are level.
    The edges of graphs wait for a third of the steps, and then take small ones. Among nodes without
    tags they would spread a pattern of their own, before the features could tell what those are.
    """
    squares, n_sampled, degrees, n_rows, n_sets = np.sum(problems.gather(_sizes), axis=0)
    n_batches = min(int(n_sets), _N_BATCHES)
    n_steps = max(_N_EPOCHS * n_batches, _LEAST_STEPS) if annealing else _QUICK_EPOCHS * n_batches
    batches, links = problems.derive(_batches, shape, rng), slice(-prod(shape.links), None)
    weights, mean, energy = np.zeros((3, shape.n_weights))
    sizes = np.full(shape.n_weights, _ROW_STEP / np.sqrt(squares / n_sampled or 1.0))
    for t in range(n_steps):
        noise = t, annealing * _FIRST_NOISE * (1 - t / n_steps), int(rng.integers(2**31))
        if shape.n_edge_features:
            sizes[links] = (3 * t >= n_steps) * _LINK_STEP / (degrees / n_rows or 1.0)
        descent = reduce(np.add, batches.gather(_descent, weights, *noise))
        _step(descent, C, sizes, 4 / (t + 4), weights, mean, energy)  # Late steps count most.
    return mean


@kernel
def _step(
    descent: Floats,
    C: float,
    sizes: Floats,
    share: float,
    weights: Floats,
    mean: Floats,
    energy: Floats,
) -> None:
    """Move the `weights` down J, given the `descent` of the risk, and their `mean` by a `share`."""
    for k in range(len(weights)):
        slope = C * descent[k] - weights[k]
        energy[k] += slope * slope
        weights[k] += sizes[k] * slope / (np.sqrt(energy[k]) + 1e-6 * C)
        mean[k] += share * (weights[k] - mean[k])


def _sizes(problem: TagProblem) -> tuple[float, ...]:
    """Return Σ‖x‖² over some rows and their number; that of the links' ends, rows and sets."""
    sets = problem.sets
    rows, degrees = some_rows(sets.rows.matrix()).astype(float), 2 * abs(sets.links().values).sum()
    return (rows * rows).sum(), rows.shape[0], degrees, sets.rows.n_rows, len(sets.ptr) - 1


def _batches(problem: TagProblem, shape: Shape, rng: np.random.Generator) -> list[TagProblem]:
    sets, numbers = problem.sets, rng.permutation(len(problem.sample_weight)) % _N_BATCHES
    n_batches, batches = min(len(numbers), _N_BATCHES), []
    for chosen in np.equal.outer(range(n_batches), numbers):
        truth, weights = problem.truth.take(sets.for_rows(chosen)), problem.sample_weight[chosen]
        batch = TagProblem(sets.only(chosen), truth, n_batches * weights, shape, problem.intercept)
        batch.n_threads = problem.n_threads
        batches.append(batch)
    return batches


def _descent(batches: list[TagProblem], weights: Floats, t: int, level: float, seed: int) -> Floats:
    """Estimate Σᵢ sᵢ (Φ of the completion − Φ of the loss-augmented path) from step t's batch."""
    batch = batches[t % len(batches)]
    if not level:  # The truth is the reference, so its planes are empty.
        return batch.loss_augmented(weights).total(-batch.sample_weight, len(weights))
    model, codes = batch.shape.model(weights), batch.truth.codes
    noise = np.random.default_rng(seed).gumbel(0, level, (len(codes), batch.shape.size))
    totals = []
    for _, bonus, factors in (batch.truth.confining(1), batch.truth.augmenting(1)):
        factors = factors[codes]
        bias = Bias(np.arange(len(codes)), bonus[codes] + noise * factors[:, None], factors)
        planes = batch.planes(model.best_paths(batch.sets, batch.n_threads, bias))
        totals.append(planes.total(batch.sample_weight, len(weights)))
    return totals[0] - totals[1]


def nearest_centre_weights(problems: Pieces, shape: Shape, rng: np.random.Generator) -> Floats:
    """Return the weights whose completion gives each row the state of its nearest centre.

    The centres are those of k-means within each tag, on a row and its neighbours' tags. So a state
    may come to stand for a look of its tag, for a context, or for both. The nearest one maximises
    c·x − ½‖c‖², and the part of c·x for a neighbour's tag is a link's weight.
    """
    weights, width = np.zeros(shape.n_weights), shape.links[-1]
    model, n_states = shape.model(weights), shape.n_states
    tables, tag_of = model.links.reshape(-1, width, width), np.arange(width) // n_states
    for tag, samples in enumerate(zip(*problems.gather(_samples, rng), strict=True)):
        blocks, contexts, sample_weights = zip(*samples, strict=True)
        sample_weight = np.concatenate(sample_weights)
        if not len(sample_weight):
            continue
        rows, context = sparse.vstack(blocks, "csr"), sparse.vstack(contexts, "csr")
        # The rows and the context get the same variance, whatever the units of the features.
        scale = np.sqrt((_variance(rows) or 1.0) / (_variance(context) or 1.0))
        points = sparse.hstack([rows, scale * context], "csr")
        points = points if shape.by_feature or len(tables) > 1 else points.toarray()
        centres = k_means(points, sample_weight, n_states, rng)

        states = slice(tag * n_states, (tag + 1) * n_states)
        sides = scale * centres[:, shape.n_features :].reshape(n_states, 2, len(tables), -1)
        model.coef[states] = centres[:, : shape.n_features]
        model.intercept[states] = -(centres**2).sum(axis=1) / 2
        tables[:, :, states] += sides[:, 0][..., tag_of].transpose(1, 2, 0)
        tables[:, states, :] += sides[:, 1][..., tag_of].transpose(1, 0, 2)
    return weights


def _samples(problem: TagProblem, rng: np.random.Generator) -> list[tuple[Any, Any, Floats]]:
    """Return some rows of each tag, with their contexts and their weights."""
    matrix, context, tags = problem.sets.rows.matrix(), _context(problem), problem.truth.tags
    weights, samples = problem.sets.for_rows(problem.sample_weight), []
    for tag in range(problem.shape.n_tags):
        members = np.flatnonzero(tags == tag)
        n_drawn = min(len(members), _ROWS_FOR_CENTRES)
        drawn = rng.choice(members, n_drawn, replace=False)
        rows, share = sparse.csr_array(matrix[drawn], dtype=float), len(members) / max(n_drawn, 1)
        samples.append((rows, context[drawn], share * weights[drawn]))
    return samples


def _context(problem: TagProblem) -> Any:
    """Return (n_rows, 2 × tables × tags): the links from each tag into a row, then out to each."""
    shape, (_, ends, tables, values) = problem.shape, problem.sets.links()
    tags = np.append(problem.truth.tags, shape.n_tags)  # The edge of a sequence comes last.
    n_tags, n_tables = -(-shape.links[-1] // shape.n_states), prod(shape.links[:-2])
    columns = (np.arange(2) * n_tables + tables[:, None]) * n_tags + tags[ends]
    cells = np.array([(ends[:, ::-1] % len(tags)).ravel(), columns.ravel()], np.int32)
    return sparse.csr_array((values.repeat(2), cells), (len(tags), 2 * n_tables * n_tags))[:-1]


def _variance(points: Any) -> float:
    """Return the mean squared distance from the mean."""
    return float(mean_variance_axis(points, axis=0)[1].sum())
