"""Tries an install that has no extras: installed.py CHECKOUT"""

import importlib.util
import json
import subprocess
import sys
from pathlib import Path

import numpy as np

import hemlight
from hemlight.cli import COMMANDS
from hemlight.photos import write_photo
from hemlight.simulator.garments.laying import lay_garment
from hemlight.simulator.garments.scene import photograph

FOLDERS = {"edge": "", "training": "training"}


def run(*words: str) -> subprocess.CompletedProcess[str]:
    command = [str(Path(sys.executable).with_name("hemlight")), *words]
    return subprocess.run(command, capture_output=True, text=True)


def lines(*words: str) -> list[dict[str, object]]:
    ended = run(*words, "--json")
    assert ended.returncode != 2, ended.stderr
    return [json.loads(line) for line in ended.stdout.splitlines()]


package, checkout = Path(hemlight.__file__).parent, Path(sys.argv[1])
assert package.is_relative_to(sys.prefix), package
assert not any(map(importlib.util.find_spec, ("edge", "training", "sklearn", "scipy", "onnx")))
for folder, inside in FOLDERS.items():
    listing = ["git", "-C", str(checkout / folder), "ls-tree", "-r", "--name-only", "HEAD"]
    names = subprocess.check_output(listing, text=True).splitlines()
    missing = [name for name in names if not (package / inside / name).exists()]
    assert not missing, f"the install lacks {missing}"

lamps = [line["lamp"] for line in lines("demo", "--count", "2")]
assert len(lamps) == 2, lamps
assert set(lamps) <= {"green", "red", "amber"}, lamps
rng = np.random.default_rng(0)
write_photo(Path("a.jpg"), photograph(lay_garment("tshirt", rng), rng, plain=True).frame)
(measured,) = lines("measure", "a.jpg", "--mm-per-px", "1")
assert (measured["type"], bool(measured["measures"])) == ("tshirt", True), measured

for name, (module, _) in COMMANDS.items():
    ended = run(name, "--help")
    is_explained = module.startswith("hemlight.training.") and "[training]" in ended.stderr
    assert is_explained or ended.returncode == 0, f"{name}: {ended.stderr}"
assert "[training]" in run("train", ".", "--out", "a").stderr
