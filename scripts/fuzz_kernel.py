"""Fuzz the compiled kernel under AddressSanitizer, with texts and with damaged models.

    python scripts/fuzz_kernel.py --seconds 600

It builds its own copy with GCC, on Linux. Any report from the sanitizer ends it with an error.
"""

import argparse
import importlib.util
import io
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).parent.parent
MODELS = [*sorted(ROOT.glob("tests/format_*/*.npz")), "zh-sentiment"]
# Near the ends of a window, and of a text.
LENGTHS = (0, 1, 2, 3, 5, 20, *range(69, 76), 140, 141, 3333, 3334, 9999, 10_000, 10_001)
FLAGS = "-O1 -g -shared -fPIC -fsanitize=address,undefined -fno-sanitize-recover=all -DALIGNMENT=1"


def random_texts(rng: np.random.Generator) -> tuple[str, ...]:
    kinds = [
        np.array(list(map(ord, each))) for each in ("房间很干净差不 ,a1カか", "…㍿ \n\0@[/", "好")
    ]
    kinds.append(rng.integers(0, 0x110000, 50))
    chances = 1 / np.add(LENGTHS, 30)
    texts = []
    for length in rng.choice(LENGTHS, rng.integers(0, 5), p=chances / chances.sum()):
        codes = np.concatenate([kinds[at] for at in rng.choice(len(kinds), rng.integers(1, 3))])
        texts.append("".join(map(chr, rng.choice(codes, length))))
    return tuple(texts)


def damaged(array: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    flat = array.ravel().copy()
    match rng.integers(4):
        case 0 if flat.size:
            raw = flat.view(np.uint8)
            places = rng.integers(0, raw.size, rng.choice([1, 10, 1000]))
            raw[places] = rng.integers(0, 256, len(places))
        case 1:
            return np.resize(flat, rng.integers(0, 2 * flat.size + 2))
        case 2:
            flat.view(np.uint8)[:] = rng.choice([0, 0x7F, 0xFF])
        case _:
            return array.T.copy()
    return flat.reshape(array.shape)


def try_arrays(kernel: Any, scorer: Any, rng: np.random.Generator) -> None:
    """Straight into the kernel, past every check in Python."""
    sizes, arrays = scorer.kernel_arguments()
    for name in rng.choice(list(arrays), rng.integers(0, 3)):
        arrays[name] = damaged(arrays[name], rng)
    if rng.random() < 0.2:
        sizes = tuple(
            int(rng.choice([size] * 9 + [0, -1, size + 1, 2 * size, 2**62])) for size in sizes
        )
    model = kernel.load(str(rng.choice(kernel.instructions())), sizes, arrays)
    for _ in range(10):
        texts = random_texts(rng)
        codes = np.unique(np.array(list(map(ord, "".join(texts)[:300])), np.uint32))
        extra = codes, rng.normal(size=(len(codes), sizes[4])).astype(np.float32)
        kernel.score(model, texts, bool(rng.integers(2)), *extra)
        kernel.attribute(model, texts, np.ones((len(texts), sizes[0]), np.float32), *extra)


def try_file(scorer: Any, rng: np.random.Generator) -> None:
    import bushu
    from bushu.classify.runtime.loading import from_bytes
    from bushu.core.archives import zip_arrays

    arrays = dict(np.load(io.BytesIO(scorer.to_bytes())))
    for name in rng.choice(list(arrays), rng.integers(0, 3)):
        arrays[name] = damaged(arrays[name], rng)
    bushu.Classifier(from_bytes(zip_arrays(arrays, 0), "fuzzed")).explain(random_texts(rng))


def fuzz(library: Path, seconds: float, seed: int) -> None:
    spec = importlib.util.spec_from_file_location("bushu.classify.runtime._kernel", library)
    kernel = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    from bushu import BushuError
    from bushu.classify.runtime.loading import open_model

    rng, outcomes = np.random.default_rng(seed), Counter[str]()
    scorers, end = list(map(open_model, MODELS)), time.monotonic() + seconds
    np.seterr(all="ignore")
    while time.monotonic() < end or not outcomes:
        scorer = scorers[rng.integers(len(scorers))]
        for kind, refusal in (("arrays", ValueError), ("files", BushuError)):
            try:
                try_arrays(kernel, scorer, rng) if kind == "arrays" else try_file(scorer, rng)
                outcomes[f"{kind} run"] += 1
            except refusal:
                outcomes[f"{kind} refused"] += 1
    print(dict(sorted(outcomes.items())))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--library", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.library:
        fuzz(options.library, options.seconds, options.seed)
        return
    with tempfile.TemporaryDirectory() as folder:
        library, source = Path(folder, "_kernel.so"), ROOT / "app/classify/runtime/kernel/module.c"
        include = f"-I{sysconfig.get_path('include')}"
        subprocess.run(["gcc", *FLAGS.split(), include, source, "-o", library], check=True)
        sanitizer = subprocess.check_output(["gcc", "-print-file-name=libasan.so"], text=True)
        # Python itself never frees all that it holds.
        settings = {"LD_PRELOAD": sanitizer.strip(), "ASAN_OPTIONS": "detect_leaks=0"}
        again = [sys.executable, *sys.argv, "--library", str(library)]
        sys.exit(subprocess.run(again, env=os.environ | settings, check=False).returncode)


if __name__ == "__main__":
    main()
