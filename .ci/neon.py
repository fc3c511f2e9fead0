"""`neon.py SOURCES BUILT` checks that the kernels' hot functions are vector code on aarch64.

A hot function is one declared `wide_void` or `tiled_void`. It passes if one of its innermost loops
computes on whole NEON registers. Scalar loops are no fault, since a vector loop's tail is one.
"""

import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

HOT = re.compile(r"^cdef (?:wide|tiled)_void (\w+)", re.MULTILINE)
INCLUDED = re.compile(r'^include "(.+)"', re.MULTILINE)
FUNCTION = re.compile(r"^\w+ <([^>.]+)[^>]*>:\n((?: +\w+:.*\n)+)", re.MULTILINE)
INSTRUCTION = re.compile(r"^ +(\w+):\s+(.*)", re.MULTILINE)
BRANCH = re.compile(r"(?:b|b\.\w+|[ct]bn?z)\s(?:.* )?(\w+) <")
VECTOR = re.compile(r"(?!f?mov|mvni|dup|ins|ext|zip|uzp|trn|rev)\w+\s+v\d+\.(?:16b|8h|4s|2d),")


def innermost_loops(listing: str) -> Iterator[list[str]]:
    """The instructions from a backward branch's target to that branch, if no other lies between."""
    code = {int(address, 16): text for address, text in INSTRUCTION.findall(listing)}
    jumps = {at: int(to[1], 16) for at, text in code.items() if (to := BRANCH.match(text))}
    loops = [(start, end) for end, start in jumps.items() if min(code) <= start <= end]
    for start, end in loops:
        if not any(start <= first and last < end for first, last in loops):
            body = [code[at] for at in range(start, end + 4, 4)]
            if "ret" not in body:
                yield body


def vector_loops(library: Path, hot: list[str]) -> dict[str, int]:
    """For each hot function, with the plain helpers that it calls."""
    command = ["aarch64-linux-gnu-objdump", "--disassemble", "--no-show-raw-insn", library]
    listing = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    module = library.name.partition(".")[0]
    prefix = f"__pyx_f_8hemlight_6native_{len(module)}{module}_"
    counts, helpers = Counter(), defaultdict(set)
    for symbol, code in FUNCTION.findall(listing):
        name = symbol.removeprefix(prefix)
        counts[name] += sum(any(map(VECTOR.match, loop)) for loop in innermost_loops(code))
        helpers[name] |= set(re.findall(rf"\sbl\s.*<{prefix}(\w+)", code)) - set(hot)
    return {name: sum(counts[each] for each in {name, *helpers[name]}) for name in hot}


def hot_functions(source: Path) -> list[str]:
    text = source.read_text()
    included = [source.with_name(name) for name in INCLUDED.findall(text)]
    return HOT.findall(text) + [name for other in included for name in hot_functions(other)]


def main(sources: Path, built: Path) -> bool:
    counts = []
    for source in sorted(sources.glob("*.pyx")):
        (library,) = built.glob(f"{source.stem}.*.so")
        found = vector_loops(library, hot_functions(source))
        listed = ", ".join(f"{name} {count or 'NONE'}" for name, count in found.items())
        print(f"NEON loops in {source.stem}: {listed or 'no function is declared hot'}")
        counts += found.values()
    return bool(counts) and all(counts)


if __name__ == "__main__":
    sys.exit(not main(*map(Path, sys.argv[1:])))
