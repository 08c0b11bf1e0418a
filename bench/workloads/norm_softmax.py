"""Layer normalisation and then a softmax, along each row."""

import numpy as np

deviation = scores - np.mean(scores, axis=1, keepdims=True)
variance = np.mean(deviation * deviation, axis=1, keepdims=True)
logits = deviation / np.sqrt(variance + 1e-5) * scale
odds = np.exp(logits - np.max(logits, axis=1, keepdims=True))
chances = odds / np.sum(odds, axis=1, keepdims=True)
