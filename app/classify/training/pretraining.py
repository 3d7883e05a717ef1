"""Learning characters and context units from unlabelled text."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Unpack

from bushu.classify.backend import require_training, start_training
from bushu.classify.runtime import saving
from bushu.classify.training.corpus import starting_point
from bushu.classify.training.loop import Trainer
from bushu.classify.training.settings import check_settings
from bushu.core.errors import BushuError
from bushu.core.files import StrPath
from bushu.core.messages import Message
from bushu.core.progress import Listener, Monitor
from bushu.core.progress.interrupts import uninterrupted
from bushu.datasets.text.radicals import RadicalFiles
from bushu.tables import ReadOptions
from bushu.tables.examples import read_texts
from bushu.tables.options import TableOptions

_MIN_TEXTS = 10


@dataclass(frozen=True)
class Pretraining:
    """How well masked characters are predicted in validation text, beside frequencies alone."""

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
    on_event: Listener | None = None,
    cancel: threading.Event | None = None,
    **table: Unpack[TableOptions],
) -> Pretraining:
    """Learn to predict a masked character from its region, for `train`'s `start_from`.

    If stopped after the first epoch, it writes the best model so far.

    Args:
        texts: Unlabelled texts, a file or a DataFrame.
        output: The `.keras` file to write. The other arguments are those of `train`.

    Example:
        >>> result = bushu.pretrain(reviews.text, "start.keras", epochs=5, verbose=False)
        >>> result.loss < result.frequency_loss
        True
    """
    require_training()
    saving.check_model_output(output, saving.KERAS, [texts])
    settings = check_settings(
        lang=lang, epochs=epochs, seed=seed, radicals=radicals, sizes=sizes, max_minutes=max_minutes
    )
    monitor = Monitor(verbose, on_event, cancel)
    raw = read_texts(texts, ReadOptions(**table), notify=monitor.note)
    encoder, _, region_weights = starting_point(raw, settings)
    distinct = list(dict.fromkeys(filter(None, encoder.normalise(raw))))
    if len(distinct) < _MIN_TEXTS:
        raise BushuError(
            "Pretraining needs {least} distinct texts, not {count}.",
            least=_MIN_TEXTS,
            count=len(distinct),
        )
    monitor.note(
        Message(
            "Pretraining on {count:,} texts (language: {lang}).",
            count=len(distinct),
            lang=encoder.lang,
        )
    )
    start_training()
    from bushu.classify.training.masked_characters import train_on_masked_characters

    trainer = Trainer(monitor, settings.max_minutes)
    with monitor.stage(Message("Pretraining")):
        scorer, best, by_frequency = train_on_masked_characters(
            distinct, encoder, region_weights, settings, trainer
        )
    if trainer.interrupted:
        monitor.note(Message("Interrupted: keeping the best model so far."), "interrupted")
    with uninterrupted():
        saving.write_model(scorer, output)
    result = Pretraining(
        best.validation_accuracy,
        best.validation_loss,
        by_frequency.validation_accuracy,
        by_frequency.validation_loss,
        trainer.interrupted,
    )
    monitor.note(
        Message(
            "Masked characters in validation text: {accuracy:.1%} right, loss {loss:.2f}. "
            "By frequency alone: {frequency_accuracy:.1%}, loss {frequency_loss:.2f}.",
            **vars(result),
        )
    )
    monitor.note(Message("Saved {path}.", path=output))
    return result
