"""Write the small models that `cases.json` has scores for, as `.npz` and `.onnx` files."""

import argparse
import json
from pathlib import Path

import numpy as np

import bushu
from bushu.datasets.text.cleaning import PATTERNS

CASES = Path(__file__).with_name("cases.json")
# Each model, and the stored one whose weights it has.
MODELS = {name: name for name in ("default", "linear", "multi-label")} | {"cleaning": "default"}
CODES = {"[赞]": "👍", "[good]": "👍", "[开心]": "😊", "[叹气]": "😮\u200d💨", "[:-)]": "🙂"}


def read_cases():
    return json.loads(CASES.read_bytes())


def text_of(case):
    text = case["text"]
    return text if isinstance(text, str) else "".join(piece * times for piece, times in text)


def write_models(folder):
    for name, stored in MODELS.items():
        with np.load(CASES.parent.parent / "format_2" / f"{stored}.npz") as file:
            arrays = dict(file)
        if name == "cleaning":
            manifest = json.loads(arrays["manifest"].tobytes())
            manifest["encoder"]["cleaning"] = {"patterns": PATTERNS, "codes": CODES}
            arrays["manifest"] = np.frombuffer(json.dumps(manifest).encode(), np.uint8)
        np.savez(folder / f"{name}.npz", **arrays)
        bushu.load(folder / f"{name}.npz").export(folder / f"{name}.onnx")


def write_scores(folder):
    """From the `.npz` files, so that no graph is checked against itself."""
    cases = read_cases()
    for name in MODELS:
        scores = bushu.load(folder / f"{name}.npz").predict_proba(map(text_of, cases))
        for case, row in zip(cases, scores.astype(float).round(6).tolist(), strict=True):
            case[name] = row
    lines = (json.dumps(case, ensure_ascii=False) for case in cases)
    visible = ("".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in x) for x in lines)
    CASES.write_text("[\n" + ",\n".join(visible) + "\n]\n", "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scores", action="store_true", help="Also renew the scores of the cases.")
    arguments = parser.parse_args()
    arguments.folder.mkdir(exist_ok=True)
    write_models(arguments.folder)
    if arguments.scores:
        write_scores(arguments.folder)
