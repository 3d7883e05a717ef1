"""Rebuild a bundled topic model, on its language's backbone.

    pip install ".[studio]" && pip install --no-deps snownlp
    python scripts/weights/topics.py zh DATA -o app/classify/presets/zh-topics.npz

DATA holds ctrip and waimai, or fukui.
"""

import argparse
from pathlib import Path

import sentences
from corpora import real_clauses
from sentiment import cleaning
from students import train_with, without_polarity

from bushu.classify.presets.backbone import open_backbone
from bushu.classify.runtime.saving import write_model

MAX_BYTES = 1_200_000


def build(lang: str, data: Path, output: Path) -> None:
    clauses = real_clauses(lang, data, ()) + sentences.written_clauses(lang)
    backbone, cleaner = without_polarity(open_backbone(lang)), cleaning(lang)
    texts, _, topics = zip(*clauses, strict=True)
    outcome = train_with(backbone, texts, topics, "linear", multi_label=True, cleaning=cleaner)
    write_model(outcome.scorer, output, MAX_BYTES)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("lang", choices=["zh", "ja"])
    parser.add_argument("data", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    build(**vars(parser.parse_args()))
