"""Learning characters and context units from unlabelled text."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Unpack

from bushu.backend import require_training, start_training
from bushu.classifier import check_model_output
from bushu.console import Console, uninterrupted
from bushu.datasets.errors import BushuError
from bushu.datasets.examples import read_texts
from bushu.datasets.files import StrPath, written_whole
from bushu.datasets.tables import ReadOptions
from bushu.labelling import TableOptions
from bushu.training.api import blank_encoder
from bushu.training.job import RadicalFiles, check_settings

_FEWEST_TEXTS = 10


@dataclass(frozen=True)
class Pretraining:
    """How well hidden characters are predicted in held-out text, beside their frequencies alone."""

    accuracy: float
    loss: float
    frequency_accuracy: float
    frequency_loss: float
    interrupted: bool


def pretrain(
    texts: Any,
    output: StrPath,
    *,
    lang: str | None = None,
    epochs: int | None = None,
    seed: int = 0,
    radicals: RadicalFiles = None,
    sizes: Mapping[str, int] | None = None,
    max_minutes: float | None = None,
    verbose: bool = True,
    **table: Unpack[TableOptions],
) -> Pretraining:
    """Learn to predict a hidden character from its region, and write a `.keras` file.

    Give that file to `train` as `start_from`. The arguments are those of `train`. If
    interrupted after the first epoch, it writes the best model so far.
    """
    require_training()
    check_model_output(output, ".keras", [texts])
    settings = check_settings(
        lang=lang, epochs=epochs, seed=seed, radicals=radicals, sizes=sizes, max_minutes=max_minutes
    )
    console = Console(verbose)
    raw = read_texts(texts, ReadOptions(**table), notify=console.note)
    encoder = blank_encoder(raw, settings)
    distinct = list(dict.fromkeys(filter(None, encoder.normalise(raw))))
    if len(distinct) < _FEWEST_TEXTS:
        raise BushuError(f"Pretraining needs {_FEWEST_TEXTS} distinct texts, not {len(distinct)}.")
    console.note(f"Pretraining on {len(distinct):,} texts (language: {encoder.lang}).")
    start_training()
    from bushu.training.hidden_characters import train_on_hidden_characters

    with console.task("Pretraining"):
        model, figures = train_on_hidden_characters(distinct, encoder, settings, console)
    with uninterrupted(), written_whole(output) as draft:
        draft.write_bytes(model.to_bytes())
    result = Pretraining(*figures)
    console.note(
        f"Hidden characters in held-out text: {result.accuracy:.1%} right, loss {result.loss:.2f}. "
        f"By frequency alone: {result.frequency_accuracy:.1%}, loss {result.frequency_loss:.2f}."
    )
    return result
