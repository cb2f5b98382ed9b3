"""The kinds of hidden structure that the classifier takes as `latent`."""
