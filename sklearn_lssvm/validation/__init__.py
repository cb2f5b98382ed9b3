"""Each check of input, once. The layers that compute trust what passes here."""
