"""Generators of feature vectors: subclasses, bags, sets to cluster and queries."""

from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import gen_batches

from sklearn_lssvm.datasets._arguments import Seed, check_amounts, check_counts, generator


def make_subclasses(
    n_samples: int = 300,
    n_features: int = 2,
    *,
    n_classes: int = 2,
    n_states: int = 3,
    separation: float = 5.0,
    dtype: Any = np.float64,
    return_latent: bool = False,
    random_state: Seed = None,
) -> tuple[Any, ...]:
    """Generate classes that are each a mixture of hidden subclasses.

    Every subclass is a Gaussian of unit variance. The centres lie on a circle in a random plane,
    with the classes taking turns, so one linear prototype per subclass tells the classes apart
    and one per class does not.

    Parameters
    ----------
    n_samples : int, default=300
        The number of samples, shared equally among the subclasses.
    n_features : int, default=2
        The number of features, at least 2.
    n_classes : int, default=2
        The number of classes.
    n_states : int, default=3
        The number of subclasses in each class.
    separation : float, default=5.0
        The distance between neighbouring centres.
    dtype : {np.float64, np.float32}, default=np.float64
        The type of `X`.
    return_latent : bool, default=False
        Whether to return `states` too.
    random_state : int, RandomState or Generator, default=None
        The seed.

    Returns
    -------
    X : ndarray of shape (n_samples, n_features)
        The samples, in random order.
    y : ndarray of shape (n_samples,)
        Their classes.
    states : ndarray of shape (n_samples,)
        Their subclasses, numbered within each class. Only if `return_latent` is true.

    Examples
    --------
    >>> from sklearn_lssvm.datasets import make_subclasses
    >>> X, y, states = make_subclasses(60, return_latent=True, random_state=0)
    >>> X.shape, sorted(set(states.tolist()))
    ((60, 2), [0, 1, 2])
    """
    check_counts(1, n_samples=n_samples, n_states=n_states)
    check_counts(2, n_features=n_features, n_classes=n_classes)
    check_amounts(separation=separation)
    if np.dtype(dtype) not in (np.float32, np.float64):
        raise ValueError(f"dtype must be float32 or float64, got {np.dtype(dtype)}.")
    rng = generator(random_state)

    n_centres = n_classes * n_states
    radius = separation / (2 * np.sin(np.pi / n_centres))
    circle = radius * _unit_vectors(2 * np.pi * np.arange(n_centres) / n_centres)
    centres = circle @ _orthonormal_rows(2, n_features, rng)
    subclass = rng.permutation(n_samples) % n_centres
    X = rng.standard_normal((n_samples, n_features), dtype=dtype)
    for rows in gen_batches(n_samples, 4096):  # Spares a second array as large as X.
        X[rows] += centres[subclass[rows]]
    states, y = np.divmod(subclass, n_classes)
    return (X, y, states) if return_latent else (X, y)


def make_bags(
    n_bags: int = 100,
    n_features: int = 10,
    *,
    n_classes: int = 2,
    bag_size: int | tuple[int, int] = (5, 15),
    separation: float = 5.0,
    return_latent: bool = False,
    random_state: Seed = None,
) -> tuple[Any, ...]:
    """Generate bags whose class is decided by one hidden instance, the witness.

    Instances are standard Gaussian noise, and bags of class 0 hold nothing else. In any other
    bag, one instance is moved in a direction that belongs to the class.

    Parameters
    ----------
    n_bags : int, default=100
        The number of bags, shared equally among the classes.
    n_features : int, default=10
        The number of features, at least ``n_classes - 1``.
    n_classes : int, default=2
        The number of classes.
    bag_size : int or (int, int), default=(5, 15)
        The number of instances in a bag, or its least and greatest value.
    separation : float, default=5.0
        How far a witness is moved.
    return_latent : bool, default=False
        Whether to return `witnesses` too.
    random_state : int, RandomState or Generator, default=None
        The seed.

    Returns
    -------
    X : list of ndarray of shape (n_instances, n_features)
        The bags, in random order.
    y : ndarray of shape (n_bags,)
        Their classes.
    witnesses : ndarray of shape (n_bags,)
        The index of each bag's witness, or −1 in class 0. Only if `return_latent` is true.

    Examples
    --------
    >>> from sklearn_lssvm.datasets import make_bags
    >>> X, y = make_bags(20, 3, bag_size=4, random_state=0)
    >>> len(X), X[0].shape, int(y.sum())
    (20, (4, 3), 10)
    """
    check_counts(1, n_bags=n_bags)
    check_counts(2, n_classes=n_classes)
    check_counts(n_classes - 1, n_features=n_features)
    check_amounts(separation=separation)
    rng = generator(random_state)

    sizes = _set_sizes("bag_size", bag_size, n_bags, rng, minimum=1)
    starts = np.cumsum(sizes) - sizes
    y = rng.permutation(n_bags) % n_classes
    witnesses = np.where(y > 0, rng.integers(sizes), -1)
    instances = rng.standard_normal((sizes.sum(), n_features))
    shifts = separation * _orthonormal_rows(n_classes - 1, n_features, rng)
    instances[(starts + witnesses)[y > 0]] += shifts[y[y > 0] - 1]
    X = np.split(instances, starts[1:])
    return (X, y, witnesses) if return_latent else (X, y)


def make_cluster_sets(
    n_sets: int = 20,
    n_items: int | tuple[int, int] = 30,
    n_features: int = 5,
    *,
    n_clusters: int | None = None,
    separation: float = 3.0,
    noise: float = 0.1,
    return_latent: bool = False,
    random_state: Seed = None,
) -> tuple[Any, ...]:
    """Generate sets of items whose clusters are held together by hidden chains.

    In the first two features a cluster is a straight chain with steps of length 1, so an item
    resembles its neighbours but not the far end of its cluster. The other features are Gaussian
    noise of standard deviation `separation`, which a clusterer must learn to ignore.

    Parameters
    ----------
    n_sets : int, default=20
        The number of sets.
    n_items : int or (int, int), default=30
        The number of items in a set, or its least and greatest value.
    n_features : int, default=5
        The number of features, at least 2.
    n_clusters : int, default=None
        The number of clusters in a set. By default one for every five items.
    separation : float, default=3.0
        The least distance between two chains, before noise.
    noise : float, default=0.1
        The standard deviation of the noise on the first two features.
    return_latent : bool, default=False
        Whether to return `links` too.
    random_state : int, RandomState or Generator, default=None
        The seed.

    Returns
    -------
    X : list of ndarray of shape (n_items, n_features)
        The items of each set, in random order.
    y : list of ndarray of shape (n_items,)
        Their clusters, numbered from 0 in each set.
    links : list of ndarray of shape (n_items - n_clusters, 2)
        The pairs (i, j), i < j, that are neighbours in a chain. Only if `return_latent` is true.

    Examples
    --------
    >>> from sklearn_lssvm.datasets import make_cluster_sets
    >>> X, y, links = make_cluster_sets(3, 10, n_clusters=4, return_latent=True, random_state=0)
    >>> X[0].shape, y[0].shape, links[0].shape
    ((10, 5), (10,), (6, 2))
    """
    check_counts(1, n_sets=n_sets, n_clusters=1 if n_clusters is None else n_clusters)
    check_counts(2, n_features=n_features)
    check_amounts(separation=separation, noise=noise)
    rng = generator(random_state)

    X, y, links = [], [], []
    for size in _set_sizes("n_items", n_items, n_sets, rng, minimum=n_clusters or 1):
        points, labels, chain = _chains(size, n_clusters or max(size // 5, 1), separation, rng)
        points += rng.normal(scale=noise, size=points.shape)
        X.append(np.hstack([points, rng.normal(scale=separation, size=(size, n_features - 2))]))
        y.append(labels)
        links.append(chain)
    return (X, y, links) if return_latent else (X, y)


def make_queries(
    n_queries: int = 50,
    n_documents: int | tuple[int, int] = 30,
    n_features: int = 10,
    *,
    n_relevant: int = 5,
    noise: float = 0.3,
    return_latent: bool = False,
    random_state: Seed = None,
) -> tuple[Any, ...]:
    """Generate queries in which a hidden linear score decides what is relevant.

    A document's utility is ``w · x + noise · ε``, with one unit vector w for all queries and ε
    standard Gaussian. The best of each query are relevant. Features are standard Gaussian around
    a centre of the query's own, so scores compare only within a query.

    Parameters
    ----------
    n_queries : int, default=50
        The number of queries.
    n_documents : int or (int, int), default=30
        The number of documents in a query, or its least and greatest value.
    n_features : int, default=10
        The number of features.
    n_relevant : int, default=5
        The number of relevant documents in a query.
    noise : float, default=0.3
        The standard deviation of the noise on the utility. At 0 a linear ranker can be perfect.
    return_latent : bool, default=False
        Whether to return `top` too.
    random_state : int, RandomState or Generator, default=None
        The seed.

    Returns
    -------
    X : list of ndarray of shape (n_documents, n_features)
        The documents of each query, in random order.
    y : list of ndarray of shape (n_documents,)
        1 for a relevant document, and 0 for the others.
    top : list of ndarray of shape (n_relevant,)
        The indices of the relevant documents, best first. Only if `return_latent` is true.

    Examples
    --------
    >>> from sklearn_lssvm.datasets import make_queries
    >>> X, y = make_queries(4, 12, n_relevant=3, random_state=0)
    >>> len(X), X[0].shape, int(y[0].sum())
    (4, (12, 10), 3)
    """
    check_counts(1, n_queries=n_queries, n_features=n_features, n_relevant=n_relevant)
    check_amounts(noise=noise)
    rng = generator(random_state)

    direction = _orthonormal_rows(1, n_features, rng)[0]
    X, y, top = [], [], []
    for size in _set_sizes("n_documents", n_documents, n_queries, rng, minimum=n_relevant):
        documents = rng.standard_normal((size, n_features)) + rng.standard_normal(n_features)
        utility = documents @ direction + rng.normal(scale=noise, size=size)
        best = np.argsort(-utility)[:n_relevant]
        X.append(documents)
        y.append(np.bincount(best, minlength=size))
        top.append(best)
    return (X, y, top) if return_latent else (X, y)


def _chains(
    n_items: int, n_clusters: int, separation: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Lay chains in the plane, each in its own cell of a grid. Return points, labels and links."""
    lengths = 1 + rng.multinomial(n_items - n_clusters, np.full(n_clusters, 1 / n_clusters))
    labels = np.repeat(np.arange(n_clusters), lengths)
    middles = np.cumsum(lengths) - (lengths + 1) / 2
    along = np.arange(n_items) - middles[labels]

    side = isqrt(n_clusters) + 1
    cells = np.column_stack(np.divmod(rng.choice(side**2, n_clusters, replace=False), side))
    centres = (cells - (side - 1) / 2) * (lengths.max() - 1 + separation)
    directions = _unit_vectors(rng.uniform(0, np.pi, n_clusters))
    points = centres[labels] + along[:, None] * directions[labels]

    order = rng.permutation(n_items)
    place = np.argsort(order)
    links = np.column_stack([place[:-1], place[1:]])[labels[:-1] == labels[1:]]
    return points[order], labels[order], np.sort(links, axis=1)


def _set_sizes(
    name: str, size: Any, n_sets: int, rng: np.random.Generator, *, minimum: int
) -> NDArray[np.int64]:
    """Draw a size for each set, from one number or from an inclusive range."""
    least, most = size if isinstance(size, tuple | list) and len(size) == 2 else (size, size)
    check_counts(minimum, **{name: least})
    check_counts(least, **{f"The upper end of {name}": most})
    return rng.integers(least, most, size=n_sets, endpoint=True)


def _unit_vectors(angles: np.ndarray) -> np.ndarray:
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _orthonormal_rows(n_rows: int, n_features: int, rng: np.random.Generator) -> np.ndarray:
    basis, triangle = np.linalg.qr(rng.standard_normal((n_features, n_rows)))
    # The signs that QR leaves open depend on the LAPACK build, which a seed must not.
    return (basis * np.sign(np.diag(triangle))).T
