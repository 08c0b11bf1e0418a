"""Logistic regression by gradient descent."""

import numpy as np

weights = np.zeros_like(features[0])
for _ in range(steps):
    predicted = 1 / (1 + np.exp(-(features @ weights)))
    weights = weights - (0.5 / len(labels)) * (features.T @ (predicted - labels))
