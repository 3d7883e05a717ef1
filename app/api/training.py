"""From texts and labels to a classifier."""

import threading
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from bushu.classifier import Classifier
from bushu.classify.backend import require_training
from bushu.classify.models.registry import LINEAR_MODEL
from bushu.classify.runtime import saving
from bushu.classify.training.run import fit
from bushu.classify.training.settings import AUTO, Settings, Teacher, check_settings
from bushu.core.errors import BushuError, require
from bushu.core.files import HTML_SUFFIXES, StrPath, check_output, check_suffix
from bushu.core.languages import check_language
from bushu.core.messages import Message, Option
from bushu.core.progress import Listener, Monitor
from bushu.core.progress.interrupts import uninterrupted
from bushu.datasets.text.radicals import RadicalFiles
from bushu.report.model import write_unchecked_report
from bushu.tables import ReadOptions
from bushu.tables.examples import read_examples, read_texts
from bushu.tables.options import TableOptions
from bushu.tables.table import as_list


def train(
    texts: Any,
    labels: Iterable[Any] | None = None,
    *,
    model: str | None = None,
    lang: str | None = None,
    epochs: int | None = None,
    seed: int = 0,
    start_from: StrPath | None = None,
    radicals: RadicalFiles = None,
    splitting: str = "leaves",
    tokens: str | None = None,
    sizes: Mapping[str, int] | None = None,
    max_minutes: float | None = None,
    stars: str | None = None,
    report: StrPath | None = None,
    verbose: bool = True,
    multi_label: bool = False,
    output: StrPath | None = None,
    backbone: StrPath | None = AUTO,
    teacher: StrPath | None = None,
    unlabelled: Any = None,
    on_event: Listener | None = None,
    cancel: threading.Event | None = None,
    ui_lang: str | None = None,
    categories: Any = None,
    **table: Unpack[TableOptions],
) -> Classifier:
    """Train a classifier.

    Args:
        texts: A list or Series of texts. Or a labelled file or DataFrame, with no `labels`.
        labels: One for each text. With `multi_label`, a list or a cell such as `"price,food"`.
        model: `radical-region` by default, `linear`, or one of the papers' models.
        lang: `zh`, `ja` or `en`. By default it is told from the texts.
        epochs: The most passes over the data. Training stops sooner if it stalls.
        seed: The same seed gives the same model.
        start_from: A model file or a bundled model to fine-tune.
        radicals: CHISE or BabelStone files, or a folder of them, in place of the bundled table.
        splitting: For the radical paper's models, `leaves` or `fit`.
        tokens: For the papers' models, `word` or `character`.
        sizes: The model's own sizes, such as `{"embedding": 64}`.
        max_minutes: Stop then, and keep the best model so far.
        stars: Maps ratings to classes, such as `"1-2=negative,4-5=positive"`.
        report: An HTML file to describe the run in.
        verbose: Show progress on stderr.
        multi_label: A text has any number of labels.
        output: A `.keras` file to save the model in, or a `.npz` or `.onnx` to export it to.
        backbone: By default that of the texts' language. `"none"` trains without one.
        teacher: A Hugging Face text encoder, by name or folder, to label the `unlabelled` texts.
        unlabelled: For the teacher, or beside `categories`: texts, a file or a DataFrame.
        on_event: Called with each `Event`.
        cancel: Set it from another thread to stop, as Ctrl-C does.
        ui_lang: The report's language: `zh`, `ja` or `en`. By default, the text's.
        categories: Learn from these names and the unlabelled texts, so that labels are optional.
            A list of names, a mapping of names to examples, or a file or DataFrame with the
            columns `category` and `example`. The model is then `linear` by default.
        **table: `text_column`, `label_column`, `sheet`, `encoding` and `no_header`.

    Returns:
        The classifier. If stopped after the first epoch, the best so far. Before that, Ctrl-C
        raises `KeyboardInterrupt`, and `cancel` a `BushuError`.

    Example:
        >>> classifier = bushu.train(reviews.text, reviews.label, epochs=1, verbose=False)
        >>> classifier.predict(["非常满意，很好"])[0].label
        'positive'
    """
    if categories is not None:
        _check_alone(start_from=start_from, teacher=teacher, stars=stars)
        model = model or LINEAR_MODEL
    settings = check_settings(
        model, lang=lang, epochs=epochs, seed=seed, start_from=start_from, radicals=radicals,
        splitting=splitting, tokens=tokens, sizes=sizes, max_minutes=max_minutes,
        backbone=backbone,
    )  # fmt: skip
    ui_lang = ui_lang and check_language(ui_lang)
    require_training(settings.architecture.needs_keras or Path(output or "").suffix in saving.KERAS)
    if categories is None:
        _check_teacher(teacher, unlabelled, settings)
    elif not settings.architecture.is_ensemble:
        raise BushuError("{model} cannot learn from names.", model=settings.model)
    inputs = [texts, start_from, unlabelled, categories]
    if output is not None:
        saving.check_model_output(output, saving.KERAS + saving.EXPORTS, inputs)
        if Path(output).suffix in saving.EXPORTS:
            saving.check_exportable(settings.model)
    if report is not None:
        check_output(report, [*inputs, output])
        check_suffix(report, HTML_SUFFIXES)
    monitor = Monitor(verbose, on_event, cancel)
    settings, options = replace(settings, cross_validate=report is not None), ReadOptions(**table)
    if categories is None:
        examples = read_examples(
            texts, labels, options, stars=stars, multi_label=multi_label, notify=monitor.note
        )
        if teacher is not None:
            others = _read_unlabelled(unlabelled, options, monitor)
            settings = replace(settings, teacher=Teacher(teacher, others))
        outcome = fit(examples, settings, monitor)
    else:
        from bushu.classify.training.names import reading, run  # They load SciPy.

        named = reading.read_categories(categories, multi_label, monitor.note)
        rows = reading.read_partly_labelled(
            texts, labels, options, named, multi_label, monitor.note
        )
        if unlabelled is not None:
            rows = replace(rows, texts=rows.texts + _read_unlabelled(unlabelled, options, monitor))
        outcome, examples = run.fit_from_names(rows, named, multi_label, settings, monitor)
    if output is not None:
        with uninterrupted():
            saving.write_model(outcome.scorer, output)
            monitor.note(Message("Saved {path}.", path=output))
    if report is not None and output is not None and outcome.interrupted:
        monitor.note(Message("Skipped {path}.", path=report))
    elif report is not None:
        from bushu.api.training_report import write_training_report

        if outcome.scorer.manifest.checked:
            write_training_report(report, examples, outcome, Path(output or "").name, ui_lang)
        else:
            write_unchecked_report(report, outcome.scorer, rows.texts, rows.source, ui_lang)
        monitor.note(Message("Wrote {path}.", path=report))
    return Classifier(outcome.scorer)


def _check_alone(**others: object) -> None:
    for name in (name for name, value in others.items() if value is not None):
        raise BushuError(
            "{categories} does not go with {other}. Leave one of them out.",
            categories=Option("categories"),
            other=Option(name),
        )


def _check_teacher(teacher: StrPath | None, unlabelled: Any, settings: Settings) -> None:
    if (teacher is None) != (unlabelled is None):
        raise BushuError(
            "{teacher} and {unlabelled} go together: the teacher labels those texts.",
            teacher=Option("teacher"),
            unlabelled=Option("unlabelled"),
        )
    if teacher is not None and not settings.architecture.is_ensemble:
        raise BushuError("{model} cannot learn from a teacher.", model=settings.model)
    if teacher is not None:
        require("teacher", "Learning from a teacher", "transformers", "torch")


def _read_unlabelled(data: Any, options: ReadOptions, monitor: Monitor) -> list[str]:
    """The labelled table's text column applies to this one if it goes by name."""
    names = as_list(options.text_column)
    by_name = bool(names) and not any(name.isdecimal() for name in names)
    return read_texts(data, ReadOptions(names if by_name else None), notify=monitor.note)
