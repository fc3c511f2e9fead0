"""The masking formulas in plain NumPy: what the kernel is tested and timed against."""

import numpy as np

COMPLEXITIES = np.arange(10)
PATTERN_GAINS = (0.8 * COMPLEXITIES**2.7 / (COMPLEXITIES**2 + 0.1**2)).astype(np.float32)
SET_BITS = np.unpackbits(np.arange(1 << 16, dtype=">u2").view(np.uint8)).reshape(-1, 16).sum(1)
GAIN_OF_BINS = PATTERN_GAINS[np.minimum(SET_BITS, 9)]


def mask_level(finer, coarser, inside, flat):
    """Return the masking map, and the sums of its powers 0, 1, 2 and 4 inside the mask."""
    detail = finer - coarser
    padded = np.pad(detail, 1, "edge")
    columns = padded[:-2] + padded[1:-1] + padded[2:]
    rows = padded[:, :-2] + padded[:, 1:-1] + padded[:, 2:]
    across, down = columns[:, 2:] - columns[:, :-2], rows[2:] - rows[:-2]

    orientation = (np.arctan2(down, across) * np.float32(15 / np.pi) + 15).astype(np.uint16) % 15
    orientation[across**2 + down**2 < (3 * flat) ** 2] = 15
    bins = np.pad(np.uint16(1) << orientation, 1, "edge")
    bins = bins[:-2] | bins[1:-1] | bins[2:]
    bins = bins[:, :-2] | bins[:, 1:-1] | bins[:, 2:]

    contrast = np.abs(detail)
    pattern_masking = np.log2(1 + contrast) * GAIN_OF_BINS[bins]
    contrast_masking = 0.115 * 16 * contrast**2.4 / (contrast**2 + 26**2)
    masking = np.maximum(pattern_masking, contrast_masking)

    pooled = masking[inside != 0]
    squares = pooled**2
    return masking, (pooled.size, pooled.sum(), squares.sum(), squares @ squares)
