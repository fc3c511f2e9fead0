import sys
import threading

import cv2
import numpy as np
import pytest

from benchmarks.smoothness import formulas
from hemlight.native.masking import mask_level
from hemlight.smoothness.masking import masking_features


def level(shape, contrast):
    random = np.random.default_rng(0)
    finer = cv2.blur(random.normal(0, 3 * contrast, shape).astype(np.float32), (3, 3))
    return finer, np.zeros_like(finer), (random.random(shape) < 0.7).view(np.uint8), 0.1


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (40, 1), (2, 3), (33, 47), (64, 130)])
@pytest.mark.parametrize("contrast", [0, 0.1, 3, 15, 80])
def test_the_kernel_follows_the_formulas(shape, contrast):
    masking = np.empty(shape, np.float32)
    sums = mask_level(*level(shape, contrast), masking)
    expected, expected_sums = formulas.mask_level(*level(shape, contrast))
    np.testing.assert_allclose(masking, expected, rtol=1e-4, atol=1e-5)
    np.testing.assert_allclose(sums, expected_sums, rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize(("contrast", "expected"), [(3, 1.584), (28, 3.848), (100, 10.875)])
def test_an_even_level_masks_as_worked_out_from_the_published_constants(contrast, expected):
    finer, masking = np.full((5, 5), contrast, np.float32), np.empty((5, 5), np.float32)
    mask_level(finer, np.zeros_like(finer), np.ones((5, 5), np.uint8), 0.1, masking)
    assert masking == pytest.approx(expected, abs=1e-3)


def test_arrays_of_different_shapes_are_refused():
    with pytest.raises(ValueError, match="one shape"):
        mask_level(*level((8, 8), 1), np.empty((8, 9), np.float32))


def test_another_thread_runs_while_the_kernel_does():
    arguments = *level((600, 600), 3), np.empty((600, 600), np.float32)
    calls = []
    worker = threading.Thread(
        target=lambda: [calls.append(mask_level(*arguments)) for _ in range(60)]
    )
    usual = sys.getswitchinterval()
    sys.setswitchinterval(60)  # so that only the kernel can hand the lock over
    try:
        worker.start()
        done_by_then = len(calls)
        worker.join()
    finally:
        sys.setswitchinterval(usual)
    assert done_by_then < len(calls)


def test_what_lies_outside_the_mask_does_not_count():
    picture = np.ones((120, 120), np.float32)
    picture[:, 80:] = np.random.default_rng(0).random((120, 40))
    everywhere = np.ones((120, 120), bool)
    assert masking_features(picture, everywhere).min() > 0.1
    assert masking_features(picture, everywhere & (np.arange(120) < 80)).max() < 0.01
