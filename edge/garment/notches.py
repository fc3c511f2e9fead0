"""Following the gap between two legs, or under an arm, to where it ends.

The thumbnail loses a gap once it is a few pixels wide, which can be well short of the crotch.
"""

import cv2
import numpy as np

from hemlight.arrays import Floats, Image, Points

_NEAR, _FAR = 5, 14
"""Points from a notch's tip, between which its walls are taken to be straight."""
_WIDEST_ANGLE = np.radians(50)
_SAMPLES_IN_STEP = 3
_ALONG = np.arange(45 * _SAMPLES_IN_STEP)[:, None] / _SAMPLES_IN_STEP
_ACROSS = np.array([-2, -0.5, -0.25, 0, 0.25, 0.5, 2])
_FAINTEST = 0.3


def deepen_notches(points: Points, frame: Image, step: float) -> Points:
    """Move the tip of each narrow notch to the end of its gap. `step` is a thumbnail pixel."""
    x = points.view(complex)[:, 0]
    wrapped = np.concatenate([x[-_FAR:], x, x[:_FAR]])
    angles = np.angle((wrapped[2 * _FAR :] - x) * (wrapped[: -2 * _FAR] - x).conj())
    narrow = np.flatnonzero((angles > -0.05) & (angles < _WIDEST_ANGLE))
    if not len(narrow):
        return points
    kept, x = np.ones(len(x), bool), x.copy()
    for run in np.split(narrow, np.flatnonzero(np.diff(narrow) > 1) + 1):
        tip = int(run[np.abs(wrapped[run] + wrapped[run + 2 * _FAR] - 2 * x[run]).argmax()])
        mouth, outer = (wrapped[[tip + _FAR - k, tip + _FAR + k]].mean() for k in (_NEAR, _FAR))
        inward = (mouth - outer) / (abs(mouth - outer) + 1e-9)
        start = mouth + inward * ((x[tip] - mouth) * inward.conjugate()).real
        if (depth := _depth_of_gap(frame, start, inward * step)) > 0.5:
            x[tip] = start + inward * step * depth
            kept[(tip + np.array([-3, -2, -1, 1, 2, 3])) % len(x)] = False
    return x[kept, None].view(float)


def _depth_of_gap(frame: Image, tip: complex, inward: complex) -> float:
    """How many steps past the tip a line still shows that is unlike the cloth on both sides."""
    places: Floats = tip + inward * (_ALONG - 1 + 1j * _ACROSS)
    grid = places.astype(np.complex64)[..., None].view(np.float32)
    colours = cv2.remap(frame, grid, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    colours = cv2.blur(colours.astype(np.float32), (1, 3)).reshape(*places.shape, -1)
    left, right = colours[:, 1:-1] - colours[:, :1], colours[:, 1:-1] - colours[:, -1:]
    ridge = np.sqrt(np.maximum((left * right).sum(axis=2).max(axis=1), 0))
    ended = ridge < max(_FAINTEST * ridge[0], 12)
    return float(ended.argmax()) / _SAMPLES_IN_STEP - 1
