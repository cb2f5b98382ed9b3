"""
Finding DNA motifs
==================

Peaks hold a GATA site and, less often, a KLF site. Their shuffles serve as negatives. The
classifier is told only which sequences are peaks, and finds both motifs and their sites.
"""

# %%
# Each peak is made of two halves. The second holds its motif in only half of the peaks.
import matplotlib.pyplot as plt
import numpy as np
from sklearn.model_selection import train_test_split

from sklearn_lssvm import LatentSSVMClassifier, Motif, datasets, plot

left, has_gata = datasets.make_motif_sequences(1200, 60, motif="WGATAAGR", random_state=0)
right, _ = datasets.make_motif_sequences(600, 60, motif="CCMCRCCC", random_state=1)
peaks = [a + b for a, b in zip(np.array(left)[has_gata == 1], right, strict=True)]
shuffles = datasets.shuffle_sequences(peaks, random_state=0)

# %%
# A peak and its shuffle stay on the same side of the split.
peaks, new_peaks, shuffles, new_shuffles = train_test_split(peaks, shuffles, random_state=0)
model = LatentSSVMClassifier(Motif(width=10, n_motifs=2), C=0.1)
model.fit(peaks + shuffles, np.repeat([1, 0], len(peaks)))
accuracy = model.score(new_peaks + new_shuffles, np.repeat([1, 0], len(new_peaks)))
print(f"Accuracy on new sequences: {accuracy:.2f}")

plot.motif_logo(model)

# %%
# Every sequence has a best site for each motif. The real ones score higher, and lie in the half
# where they were planted.
sites = model.predict_latent(new_peaks)
_, axes = plt.subplots(1, 2, figsize=(9, 3), layout="constrained")
for ax, consensus, found in zip(axes, model.latent_.consensus_, sites.T, strict=True):
    ax.scatter(found["start"], found["score"], s=12)
    ax.set(title=consensus, xlabel="start of the best site", ylabel="score", xlim=(-3, 120))
plt.show()
