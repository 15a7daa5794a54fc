"""The scikit-learn faces of the systems."""
