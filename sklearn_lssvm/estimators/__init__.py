"""The scikit-learn faces: they check input, build a problem, train it and publish the result."""
