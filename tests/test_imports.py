"""The import rules of docs/code.md."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
IMPORT = re.compile(r"^\s*(?:from ([\w.]+) c?import \(?\s*(\w+)|c?import ([\w.]+))", re.MULTILINE)
WORKSTATION = ("hemlight.training", "sklearn", "scipy", "skl2onnx", "onnx", "matplotlib")
OUTSIDE_WORLD = ("hemlight.rig", "hemlight.station", "hemlight.cli", "gpiozero", "sqlite3", "time")
FORBIDDEN = {
    "native": ("hemlight",),
    "edge": (*WORKSTATION, "benchmarks", "pickle"),
    "edge/calibration": (*OUTSIDE_WORLD, "hemlight.simulator"),
    "edge/model": (*OUTSIDE_WORLD, "hemlight.simulator"),
    "edge/garment": (*OUTSIDE_WORLD, "hemlight.simulator"),
    "edge/smoothness": (*OUTSIDE_WORLD, "hemlight.simulator"),
    "edge/spec": (*OUTSIDE_WORLD, "hemlight.simulator"),
    "training": ("benchmarks", "pickle"),
}


def breaches(source, forbidden):
    """The forbidden modules that a source imports. A relative import could hide one, so counts."""
    modules = [plain or f"{package}.{name}" for package, name, plain in IMPORT.findall(source)]
    prefixes = (".", *(f"{name}." for name in forbidden))
    return [module for module in modules if f"{module}.".startswith(prefixes)]


@pytest.mark.parametrize(("folder", "forbidden"), FORBIDDEN.items())
def test_folder_keeps_to_its_imports(folder, forbidden):
    sources = [path for glob in ("*.py", "*.pyx") for path in (ROOT / folder).rglob(glob)]
    found = {path: breaches(path.read_text("utf-8"), forbidden) for path in sources}
    assert sources
    assert {path: modules for path, modules in found.items() if modules} == {}


@pytest.mark.parametrize(
    "line",
    ["import scipy.ndimage", "    from hemlight import training", "from ..training import fit"],
)
def test_a_breach_is_noticed(line):
    assert breaches(line, WORKSTATION)
