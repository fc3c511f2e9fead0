"""Every kernel, on spoilt forms of the arguments that the product really gives it.

It must answer or refuse, and never crash or hang. `.ci/sanitize` runs this where a stray read is
a crash too.
"""

import copy
import faulthandler
import importlib
import pkgutil
import sys

import numpy as np
import pytest

import hemlight.native
from hemlight.garment.background import EmptyTable
from hemlight.garment.reading import measure
from hemlight.garment.segments import cut_at_extrema, five_features
from hemlight.simulator.cloth import Studio, make_cloth, wrinkle_heights
from hemlight.simulator.garments.laying import RANGES, lay_garment
from hemlight.simulator.garments.scene import photograph
from hemlight.smoothness import grade
from hemlight.training.garment.structured_svm import fit_new_crf

REFUSALS = (ValueError, BufferError, OverflowError, MemoryError)
ODD_FLOATS = (np.nan, np.inf, -np.inf, 1e30, -1e30, 1e5, 0.0)
ODD_WHOLES = (0, 1, -1, 2**62, -(2**62))
LONGEST_S = 60

MODULES = [
    importlib.import_module(f"hemlight.native.{found.name}")
    for found in pkgutil.iter_modules(hemlight.native.__path__)
    if found.name != "memoryviews"
]
KERNELS = {
    f"{module.__name__.rpartition('.')[2]}.{name}": value
    for module in MODULES
    for name, value in vars(module).items()
    if getattr(value, "__module__", None) == module.__name__ and not name.startswith("_")
}


def use_every_kernel():
    rng = np.random.default_rng(0)
    for name in RANGES:
        scene = photograph(lay_garment(name, rng), rng, (480, 270), plain=name == "tshirt")
        measure(scene.frame, name, 3)
        table = EmptyTable(scene.empty_table)
        measure(scene.frame, calibration=scene.calibration, empty_table=table)
    striped = scene.frame.copy()
    striped[np.arange(270) % 9 < 3] = scene.empty_table[np.arange(270) % 9 < 3]
    measure(striped, name, 3)
    marked = scene.empty_table.copy()
    marked[5:15, 5:15] ^= 128
    measure(scene.frame, empty_table=marked)
    features = five_features(cut_at_extrema(scene.landmarks_px, 12))
    for closed in (False, True):
        chains = [(features, np.arange(12) // 4)] * 3
        fit_new_crf(chains, 3, rng, closed=closed, c=1, epochs=2).decode(features)
    cloth = make_cloth(wrinkle_heights(3, "laundered", (150, 150), 0.6, rng), 0.6, rng)
    grade(Studio(distance_mm=300).sweep(cloth, rng), 0.6)


@pytest.fixture(scope="module")
def calls():
    """The arguments of the first and the last call to each kernel."""
    seen = {}

    def recording(name):
        def call(*arguments):
            seen.setdefault(name, [])[1:] = [copy.deepcopy(arguments)]
            return KERNELS[name](*arguments)

        return call

    names = {id(kernel): name for name, kernel in KERNELS.items()}
    users = [module for name, module in sys.modules.items() if name.startswith("hemlight.")]
    with pytest.MonkeyPatch.context() as patch:
        for module in users:
            for attribute, value in list(vars(module).items()):
                if id(value) in names:
                    patch.setattr(module, attribute, recording(names[id(value)]))
        use_every_kernel()
    return seen


def replaced(arguments, index, value):
    return [*arguments[:index], value, *arguments[index + 1 :]]


def arrays_in(arguments):
    return [(at, value) for at, value in enumerate(arguments) if isinstance(value, np.ndarray)]


def resized(arguments, _rng):
    """Each axis, alone and with all others of its length, empty, tiny, one short, and longer."""

    def with_length(array, axes, length):
        for axis in axes:
            array = array.take(np.arange(length), axis, mode="wrap")
        return array

    for at, array in arrays_in(arguments):
        for axis, size in enumerate(array.shape):
            for length in (0, 1, 2, 3, max(size - 1, 0), 2 * size + 1) if size else ():
                yield replaced(arguments, at, with_length(array, [axis], length))
                together = list(arguments)
                for other_at, other in arrays_in(arguments):
                    axes = np.flatnonzero(np.equal(other.shape, size))
                    together[other_at] = with_length(other, axes, length)
                yield together


def with_odd_values(arguments, rng):
    """Each array with odd values all over, and here and there. Each number likewise."""
    for at, value in enumerate(arguments):
        if isinstance(value, np.ndarray):
            for odd in ODD_FLOATS if value.dtype.kind in "fc" else ODD_WHOLES:
                for share in (1, 0.05):
                    places = rng.random(value.shape) < share
                    yield replaced(
                        arguments, at, np.where(places, np.array(odd).astype(value.dtype), value)
                    )
            yield replaced(arguments, at, rng.permutation(value.ravel()).reshape(value.shape))
        elif isinstance(value, float | np.floating):
            yield from (replaced(arguments, at, odd) for odd in (*ODD_FLOATS, 1e-30, -1.0))
        elif isinstance(value, int | np.integer):
            yield from (replaced(arguments, at, odd) for odd in ODD_WHOLES)


def answer(kernel, arguments):
    """What the kernel returns and leaves in its arguments, or None if it refuses them."""
    faulthandler.dump_traceback_later(LONGEST_S, exit=True, file=sys.__stderr__)
    try:
        with np.errstate(all="ignore"):
            return kernel(*arguments), arguments
    except REFUSALS:
        return None
    finally:
        faulthandler.cancel_dump_traceback_later()


@pytest.mark.parametrize("spoil", [resized, with_odd_values])
@pytest.mark.parametrize("name", KERNELS)
def test_a_kernel_survives_spoilt_arguments(calls, name, spoil):
    for arguments in calls[name]:
        before = answer(KERNELS[name], copy.deepcopy(arguments))
        for spoilt in spoil(arguments, np.random.default_rng(0)):
            answer(KERNELS[name], copy.deepcopy(spoilt))
        assert before is not None
        np.testing.assert_equal(answer(KERNELS[name], copy.deepcopy(arguments)), before)


@pytest.mark.parametrize("name", KERNELS)
def test_a_strided_array_gives_the_same_answer_or_is_refused(calls, name):
    arguments = calls[name][0]
    expected = answer(KERNELS[name], copy.deepcopy(arguments))
    for at, array in arrays_in(arguments):
        for axis in range(array.ndim):
            spaced = array.repeat(2, axis)[(slice(None),) * axis + (slice(None, None, 2),)]
            for view in (spaced, np.flip(np.flip(array, axis).copy(), axis)):
                if found := answer(KERNELS[name], replaced(copy.deepcopy(arguments), at, view)):
                    np.testing.assert_equal(found, expected)
