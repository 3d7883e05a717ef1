"""The compiled kernel. All else is in pyproject.toml."""

import sys
from pathlib import Path

from setuptools import Extension, setup

KERNEL = Path("app", "classify", "runtime", "kernel")
# Unordered comparisons need not trap, which lets the compiler use vectors for them.
FLAGS = ["/O2", "/std:c11"] if sys.platform == "win32" else ["-O3", "-g0", "-fno-trapping-math"]

setup(
    ext_modules=[
        Extension(
            "bushu.classify.runtime._kernel",
            [(KERNEL / "module.c").as_posix()],
            depends=[header.as_posix() for header in KERNEL.glob("*.h")],
            define_macros=[("Py_LIMITED_API", "0x030B0000")],
            extra_compile_args=FLAGS,
            py_limited_api=True,
            # Without a compiler the install goes on, and NumPy serves.
            optional=True,
        )
    ],
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
