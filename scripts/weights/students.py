"""Training on a backbone that is only in memory."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from bushu.classify.presets.backbone import Backbone
from bushu.classify.training.outcome import Outcome
from bushu.classify.training.run import fit
from bushu.classify.training.settings import check_settings
from bushu.core.progress import Monitor
from bushu.tables.examples import read_examples


def without_polarity(backbone: Backbone) -> Backbone:
    """For rows that taught it polarity, which it would seem to know better than it does."""
    blocks = {name: block for name, block in backbone.lexicon.blocks.items() if name != "polarity"}
    return replace(backbone, lexicon=replace(backbone.lexicon, blocks=blocks))


def train_with(
    backbone: Backbone,
    texts: Sequence[str],
    labels: Sequence[Any],
    model: str | None = None,
    multi_label: bool = False,
    **settings: Any,
) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "backbone.npz")
        path.write_bytes(backbone.to_bytes([]))
        checked = check_settings(model, lang=backbone.manifest.encoder.lang, backbone=path)
        examples = read_examples(texts, labels, multi_label=multi_label)
        outcome = fit(examples, replace(checked, **settings), Monitor(verbose=True))
    if outcome.interrupted:
        raise KeyboardInterrupt
    return outcome
