"""Curvature and Viterbi decoding in vectorised NumPy and SciPy. Tests hold the kernels to them."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from hemlight.arrays import Floats, Ints, Points


def curvature(points: Points, sigma: float) -> Floats:
    """One filtering and two differences, which is faster than filtering for each derivative."""
    smooth = gaussian_filter1d(points.T, sigma, mode="wrap", radius=int(np.ceil(4 * sigma)))
    smooth = np.concatenate([smooth[:, -1:], smooth, smooth[:, :1]], axis=1)
    dx, dy = (smooth[:, 2:] - smooth[:, :-2]) / 2
    ddx, ddy = smooth[:, 2:] - 2 * smooth[:, 1:-1] + smooth[:, :-2]
    speed = dx * dx + dy * dy
    return (dx * ddy - ddx * dy) / (speed * np.sqrt(speed))


def decode_chain(unary: Floats, pairwise: Floats) -> Ints:
    best = unary.copy()
    for i in range(1, len(unary)):
        best[i] += (best[i - 1, :, None] + pairwise).max(axis=0)
    labels = [best[-1].argmax()]
    for scores in best[-2::-1]:
        labels.append((scores + pairwise[:, labels[-1]]).argmax())
    return np.array(labels[::-1])


def decode_loop(unary: Floats, entry: Floats) -> Ints:
    """Each step works on all first labels and all counts of runs at once."""
    count, classes = unary.shape
    label_at = (np.arange(classes + 1)[:, None] + np.arange(classes)) % classes
    best, starts = unary[:, label_at], entry[:, label_at[1:]]
    best[0, 1:] = -np.inf
    for i in range(1, count):
        best[i, 0] += best[i - 1, 0]
        best[i, 1:] += np.maximum(best[i - 1, 1:], best[i - 1, :-1] + starts[i])
    wraps, first = divmod(np.argmax([best[-1, -2] + entry[0], best[-1, -1]]), classes)
    step, labels = classes - 1 + wraps, np.full(count, first)
    for i in range(count - 1, 0, -1):
        labels[i] = label_at[step, first]
        if step:
            started = best[i - 1, step - 1, first] + starts[i, step - 1, first]
            step -= started >= best[i - 1, step, first]
    return labels
