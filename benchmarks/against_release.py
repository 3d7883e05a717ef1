"""Training, explanations and the NumPy runtime, beside another installed bushu.

    python benchmarks/against_release.py DATA --peer OTHER_ENVIRONMENT/bin/python

It needs Linux, and an otherwise idle machine. Each figure is from a process of its own.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import FIVE, parser, print_markdown, read_part
from rivals import Svm

MEASURE = """
import json, sys, time
if sys.argv[3] == "numpy":
    sys.modules["bushu.classify.runtime._kernel"] = None
import bushu
from threadpoolctl import threadpool_limits
classifier, texts = bushu.load(sys.argv[1]), json.load(sys.stdin)
seconds = []
with threadpool_limits(1):
    for _ in range(4):
        started = time.perf_counter()
        getattr(classifier, sys.argv[2])(texts)
        seconds.append(time.perf_counter() - started)
print(min(seconds) / len(texts))
"""


def command_seconds(python: str, *arguments: object) -> tuple[float, float]:
    """Wall time on two cores, and peak memory in MB."""
    chosen = sorted(os.sched_getaffinity(0))[:2]
    started = time.perf_counter()
    process = subprocess.Popen(
        [python, "-m", "bushu", *map(str, arguments)],
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: os.sched_setaffinity(0, chosen),
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"bushu {arguments[0]} failed under {python}.")
    return time.perf_counter() - started, usage.ru_maxrss / 1000


def per_text(python: str, model: Path, method: str, texts: list[str], engine: str = "") -> float:
    arguments = [python, "-c", MEASURE, str(model), method, engine]
    return float(subprocess.check_output(arguments, input=json.dumps(texts), text=True))


def main() -> None:
    command = parser(__doc__)
    command.add_argument("--peer", required=True, help="the python of the other environment")
    options = command.parse_args()
    ours, peer, training, running = sys.executable, options.peer, [], []
    with tempfile.TemporaryDirectory() as name_of_folder:
        folder = Path(name_of_folder)
        for name in FIVE:
            source, model = options.data / name / "train.csv", folder / "peer.npz"
            theirs, _ = command_seconds(peer, "train", source, "-o", folder / "peer.keras")
            command_seconds(peer, "export", folder / "peer.keras", "-o", model)
            own, megabytes = command_seconds(ours, "train", source, "-o", folder / "own.keras")
            rows, started = read_part(options.data, name, "train"), time.perf_counter()
            Svm().fit(rows.texts, rows.labels)
            seconds = (f"{each:.1f}" for each in (own, theirs, time.perf_counter() - started))
            training.append([name, *seconds, f"{own / theirs:.2f}", f"{megabytes / 1e3:.1f}"])

            # Both run the peer's file, so that only the code differs.
            texts = read_part(options.data, name, "test").texts[:1500]
            explained = [per_text(python, model, "explain", texts) for python in (ours, peer)]
            plain = [per_text(python, model, "predict", texts, "numpy") for python in (ours, peer)]
            ratios = explained[1] / explained[0], plain[0] / plain[1]
            running.append(
                [name, f"{explained[0] * 1e6:.0f}", f"{ratios[0]:.1f}", f"{ratios[1]:.2f}"]
            )
    print_markdown(
        "bushu train",
        ["set", "s", "the peer's", "an SVM's", "over the peer's", "peak GB"],
        training,
    )
    header = ["set", "an explanation, µs", "times the peer's rate", "NumPy's time over the peer's"]
    print_markdown("One thread", header, running)


if __name__ == "__main__":
    main()
