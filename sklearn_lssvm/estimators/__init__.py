"""The scikit-learn faces: they check input, train a recipe and publish the result."""
