"""
Learning from bags
==================

A bag is positive if one of its instances is, but only the bags have labels. The classifier finds
that instance, the witness. Averaging each bag would drown it.
"""

# %%
import matplotlib.pyplot as plt
import numpy as np
from sklearn.model_selection import cross_val_score
from sklearn.svm import LinearSVC

from sklearn_lssvm import Bags, LatentSSVMClassifier, datasets

bags, y = datasets.make_bags(100, n_features=2, bag_size=(10, 30), random_state=0)
means = np.array([bag.mean(axis=0) for bag in bags])
model = LatentSSVMClassifier(Bags(negative_class=0))
print(f"Accuracy with witnesses: {cross_val_score(model, bags, y).mean():.2f}")
print(f"Accuracy on bag means:   {cross_val_score(LinearSVC(), means, y).mean():.2f}")

# %%
# A bag is called positive if any instance lies beyond the line. The witness of a negative bag is
# the instance that comes closest.
model.fit(bags, y)
witnesses = np.array([bag[i] for bag, i in zip(bags, model.predict_latent(bags), strict=True)])

_, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
left.scatter(*np.vstack(bags).T, s=5, color="lightgrey", label="instances")
for label, name in enumerate(["negative", "positive"]):
    left.scatter(*witnesses[y == label].T, s=16, label=f"witnesses of {name} bags")
normal, offset = model.coef_[1], model.intercept_[1]
on_line = -offset * normal / (normal @ normal)
left.axline(on_line, on_line + np.array([-normal[1], normal[0]]), color="black", linewidth=1)
left.set(xlabel="feature 0", ylabel="feature 1")
left.legend()

for i, scores in enumerate(model.instance_scores(bags[:15])):
    right.scatter(np.full(len(scores), i), scores[:, 1], s=12, color=f"C{y[i]}")
right.axhline(0, color="black", linewidth=1)
right.set(xlabel="bag, coloured by its label", ylabel="score of each instance")
plt.show()
