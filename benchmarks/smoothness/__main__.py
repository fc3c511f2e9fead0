"""The figures of docs/smoothness-figures.md.

python -m benchmarks.smoothness ../shared/data [--only learning faults]
"""

import argparse
from pathlib import Path

from benchmarks.smoothness import learning, real, robustness

PARTS = {
    "learning": learning.run,
    "colours": robustness.colours,
    "changes": robustness.changes,
    "folds": robustness.folds,
    "replicas": robustness.replicas,
    "faults": robustness.faults,
    "rigs": robustness.rigs,
    "real": real.run,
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
