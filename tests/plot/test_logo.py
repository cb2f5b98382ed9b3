from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pytest

from sklearn_lssvm.plot import motif_logo

# Columns of 2, 1 and 0 bits, and then a motif of pure T.
FREQUENCIES = np.array([[[1, 0, 0, 0], [0, 0.5, 0.5, 0], [0.25] * 4], [[0, 0, 0, 1]] * 3])
CLASSIFIER = SimpleNamespace(
    latent_=SimpleNamespace(frequencies_=FREQUENCIES, consensus_=["ASN", "TTT"], n_sites_=[1200, 1])
)


def letter_boxes(ax):
    boxes = [patch.get_path().get_extents() for patch in ax.patches]
    return np.round([((box.x0 + box.x1) / 2, box.y0, box.y1) for box in boxes], 6).tolist()


def test_letters_are_stacked_to_the_information_of_their_column():
    ax = plt.subplots()[1]
    assert motif_logo(CLASSIFIER, motif=0, ax=ax) is ax
    assert letter_boxes(ax) == [[1, 0, 2], [2, 0, 0.5], [2, 0.5, 1]]


def test_all_motifs_are_drawn_side_by_side_with_their_own_positions():
    ax = motif_logo(CLASSIFIER)
    assert letter_boxes(ax)[3:] == [[6, 0, 2], [7, 0, 2], [8, 0, 2]]
    assert [tick.get_text() for tick in ax.get_xticklabels()] == list("123123")
    assert [text.get_text() for text in ax.texts] == ["ASN  ·  1,200 sites", "TTT  ·  1 site"]


def test_a_motif_or_axes_that_are_not_there_are_refused():
    with pytest.raises(ValueError, match="from 0 to 1, got 2"):
        motif_logo(CLASSIFIER, motif=2)
    with pytest.raises(ValueError, match="ax must be one Matplotlib Axes"):
        motif_logo(CLASSIFIER, ax=plt.subplots(2)[1])
