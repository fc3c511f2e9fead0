"""Maps the three source folders onto one package and compiles the kernels."""

import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

FOLDERS = {"hemlight": "edge", "hemlight.native": "native", "hemlight.training": "training"}

# Not -ffast-math: it would switch on flush-to-zero for the whole process.
GCC_FLAGS = ["-O3", "-g0", "-fno-math-errno", "-fno-trapping-math"]

SHARED = [path.as_posix() for kind in ("*.h", "*.pxi") for path in Path("native").glob(kind)]

kernels = [
    Extension(
        f"hemlight.native.{source.stem}",
        [source.as_posix()],
        include_dirs=["native"],
        depends=SHARED,
        extra_compile_args=["/O2"] if sys.platform == "win32" else GCC_FLAGS,
    )
    for source in sorted(Path("native").glob("*.pyx"))
]
# Cython writes this one: its support for arrays, which each kernel would otherwise carry a copy of.
memoryviews = Extension("hemlight.native.memoryviews", ["native/memoryviews.c"])

setup(
    package_dir=FOLDERS,
    packages=[
        name
        for root, folder in FOLDERS.items()
        for name in (root, *(f"{root}.{child}" for child in find_packages(folder)))
    ],
    include_package_data=False,
    options={"build_ext": {"parallel": True}},
    ext_modules=cythonize(
        [*kernels, memoryviews],
        shared_utility_qualified_name=memoryviews.name,
        build_dir="build/cython",
        compiler_directives={
            "language_level": 3,
            "boundscheck": False,
            "wraparound": False,
            "cdivision": True,
            "initializedcheck": False,
        },
    ),
)
