"""The classifier's `latent` for DNA motifs."""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator

from sklearn_lssvm._kernels import Floats, Ints
from sklearn_lssvm.estimators.latents.structure import LatentStructure
from sklearn_lssvm.problems.motif.dna import LONGEST_WORD, Sequences
from sklearn_lssvm.problems.motif.features import MARKOV_SCALE, Composition, SiteFeatures
from sklearn_lssvm.problems.motif.problem import positive_scores
from sklearn_lssvm.problems.motif.recipe import MotifRecipe
from sklearn_lssvm.validation.parameters import (
    LARGEST,
    check_flag,
    check_integer,
    check_number,
    check_option,
)
from sklearn_lssvm.validation.sequences import as_texts, letter_codes

_SITE = np.dtype([("start", np.int64), ("strand", np.int8), ("score", np.float64)])


class Motif(LatentStructure):
    """A positive sequence holds a site of a DNA motif, at a hidden position and strand.

    The positive class scores the best window under a weight matrix, set against a Markov model
    of the rest of the sequence, plus a term for the sequence's composition. X is a list, array
    or Series of strings or Biopython sequences, of any lengths. Case does not matter, U counts
    as T, and no site covers an ambiguous IUPAC code such as N.

    `predict_latent` gives a structured array of shape (n_sequences, n_motifs): the best site of
    each motif, whatever the predicted class. Its fields are ``start`` (from 0 on the strand
    given; −1 if no window fits), ``strand`` (+1 or −1) and ``score`` (the site's share of the
    decision function; 0 if no window fits).

    Parameters
    ----------
    width : int, default=11
        The length of a site, at most 100.
    n_motifs : int, default=1
        The number of motifs, at most 20. Each has its own site, and their scores add up. The
        sites of different motifs may overlap.
    background_order : int or None, default=3
        The order of the Markov model, at most 7. None leaves it out.
    composition : int, default=3
        The length of the words whose frequencies describe the whole sequence, at most 8. With 0,
        only the sites count.
    both_strands : bool, default=True
        Whether a site may lie on the reverse strand. If so, a sequence and its reverse
        complement get the same score.
    init : {"seed", "random"}, default="seed"
        Start from the best of several enriched words and shifts, or from a random window of a
        positive sequence, which needs restarts (`n_init`).
    background : list of str, default=None
        More sequences to train on as negatives. Being a parameter, they are part of every
        training fold and of no test fold.
    background_weight : float, default=0.02
        The sample weight of each of those, which `class_weight` leaves as it is.
    negative_class : label, default=None
        The class without the motif. It must be named unless it is 0, −1 or False.

    Attributes
    ----------
    weights_ : ndarray of shape (n_motifs, width, 4)
        The weight matrices, with bases in the order ACGT.
    frequencies_ : ndarray of shape (n_motifs, width, 4)
        The base frequencies in the sites of the positive training sequences. Only sites above
        the score that best tells positives from negatives are counted.
    consensus_ : list of str
        The most frequent base at each position of each motif; all N for one without sites.
    n_sites_ : ndarray of shape (n_motifs,)
        The number of sites counted.
    background_frequencies_ : ndarray of shape (4,)
        The base frequencies in the negative sequences.

    Examples
    --------
    >>> from sklearn_lssvm import LatentSSVMClassifier, Motif, datasets
    >>> X, y = datasets.make_motif_sequences(random_state=0)
    >>> model = LatentSSVMClassifier(Motif(width=11), C=0.1).fit(X, y)
    >>> model.latent_.consensus_[0] in ("CAGATAAGGCT", "AGCCTTATCTG")
    True
    """

    __module__ = "sklearn_lssvm"

    def __init__(
        self,
        width: int = 11,
        n_motifs: int = 1,
        background_order: int | None = 3,
        composition: int = 3,
        both_strands: bool = True,
        init: str = "seed",
        background: Any = None,
        background_weight: float = 0.02,
        negative_class: Any = None,
    ) -> None:
        self.width = width
        self.n_motifs = n_motifs
        self.background_order = background_order
        self.composition = composition
        self.both_strands = both_strands
        self.init = init
        self.background = background
        self.background_weight = background_weight
        self.negative_class = negative_class

    def __sklearn_clone__(self) -> "Motif":
        """Share the background's sequences, which are many and never changed, with the clone."""
        twin = type(self)(**self.get_params(deep=False))
        if isinstance(self.background, list | np.ndarray):
            twin.background = copy.copy(self.background)
        return twin

    def _check_samples(self, classifier: BaseEstimator, X: Any, *, reset: bool) -> tuple[Any, int]:
        texts = as_texts(X, "X")
        if not texts:
            raise ValueError("X has no sequences: at least one is needed.")
        letters = letter_codes(texts, "X")
        return letters if reset else Sequences.pack(*letters), len(texts)

    def _recipe(self, intercept: bool, class_weight: Any) -> MotifRecipe:
        check_integer("width", self.width, 1, 100)
        check_integer("n_motifs", self.n_motifs, 1, 20)
        if self.background_order is not None:
            check_integer("background_order", self.background_order, 0, LONGEST_WORD - 1)
        check_integer("composition", self.composition, 0, LONGEST_WORD)
        check_flag("both_strands", self.both_strands)
        check_option("init", self.init, ("seed", "random"))
        check_number("background_weight", self.background_weight, 0, LARGEST)
        if isinstance(self.background, Iterator):
            raise ValueError(
                "background is an iterator, which the first fit would use up. Pass a list."
            )
        background = None
        if self.background is not None:
            letters = letter_codes(as_texts(self.background, "background"), "background")
            background = *letters, float(self.background_weight)
        features = self._site_features(MARKOV_SCALE)
        model = features, self.composition, self.init == "seed", background, self.negative_class
        return MotifRecipe(intercept, class_weight, *model)

    def _class_scores(self, samples: Sequences, blocks: Floats, n_threads: int) -> Floats:
        sites = self._site_features(self._markov_scale_).best_sites(samples, blocks[0], n_threads)
        composition = Composition(self._composition_mean_, self._composition_scale_)
        frequencies = samples.word_frequencies(self.composition, self.both_strands)
        rows = composition.rows(frequencies, intercept=True)
        scores = np.zeros((samples.n_sequences, 2))
        scores[:, 1 - self._negative_] = positive_scores(sites, rows, blocks[0], n_threads)
        return scores

    def _best_latent(
        self, samples: Sequences, blocks: Floats, labels: Ints | None, n_threads: int
    ) -> NDArray[Any]:
        found = np.empty((samples.n_sequences, self.n_motifs), _SITE)
        sites = self._site_features(self._markov_scale_).best_sites(samples, blocks[0], n_threads)
        for column, motif in zip(found.T, sites, strict=True):
            column["start"] = np.where(motif.position < 0, -1, motif.position - samples.ptr[:-1])
            column["strand"], column["score"] = motif.strand, motif.score
        return found

    def _site_features(self, markov_scale: float) -> SiteFeatures:
        word_length = 0 if self.background_order is None else int(self.background_order) + 1
        shape = int(self.width), int(self.n_motifs), bool(self.both_strands)
        return SiteFeatures(*shape, word_length, markov_scale)
