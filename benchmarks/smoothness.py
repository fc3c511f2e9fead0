"""The figures of docs/smoothness-figures.md.

python -m benchmarks.smoothness ../shared/data [--only learning speed]
"""

import argparse
from pathlib import Path

from benchmarks import smoothness_learning, smoothness_real, smoothness_robustness, smoothness_speed

PARTS = {
    "learning": smoothness_learning.run,
    "colours": smoothness_robustness.colours,
    "changes": smoothness_robustness.changes,
    "replicas": smoothness_robustness.replicas,
    "faults": smoothness_robustness.faults,
    "rigs": smoothness_robustness.rigs,
    "real": smoothness_real.run,
    "speed": smoothness_speed.run,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds cloth/weaves, cloth/factory and relief")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--seed", type=int, default=2, help="the design was tuned on seed 1")
    arguments = parser.parse_args()
    if not (arguments.data / "cloth" / "weaves").is_dir():
        parser.error(f"{arguments.data} holds no cloth/weaves")
    for part in arguments.only:
        PARTS[part](arguments.data, arguments.seed)
        print(flush=True)


if __name__ == "__main__":
    main()
