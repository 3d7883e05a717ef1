"""Training several models on one split, and telling which differences are real."""

import hashlib
import json
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from bushu.classifier import Classifier
from bushu.classify.backend import require_training
from bushu.classify.experiments.statistics import Run, summarise
from bushu.classify.models.registry import DEFAULT_MODEL, MODELS
from bushu.classify.tasks import task_for
from bushu.classify.training.run import fit
from bushu.classify.training.settings import Settings, check_settings
from bushu.core.errors import BushuError
from bushu.core.files import StrPath, atomic_write, check_output
from bushu.core.messages import Counted, Message, Option
from bushu.core.progress import Listener, Monitor
from bushu.datasets.splits import assign_folds
from bushu.datasets.text.normalise import normalise_all
from bushu.datasets.text.presets import check_model_name
from bushu.datasets.text.radicals import RadicalFiles
from bushu.tables import ReadOptions, write_rows
from bushu.tables.examples import Examples, read_examples
from bushu.tables.options import TableOptions

DEFAULT_MODELS = (DEFAULT_MODEL, "fasttext-bigram", "ngrams-tfidf", "region")


def compare(
    texts: Any,
    labels: Iterable[Any] | None = None,
    *,
    test: Any = None,
    models: Sequence[str] = DEFAULT_MODELS,
    seeds: int = 1,
    output: StrPath | None = None,
    lang: str | None = None,
    epochs: int | None = None,
    radicals: RadicalFiles = None,
    splitting: str = "leaves",
    tokens: str | None = None,
    sizes: Mapping[str, int] | None = None,
    max_minutes: float | None = None,
    stars: str | None = None,
    verbose: bool = True,
    on_event: Listener | None = None,
    **table: Unpack[TableOptions],
) -> Any:
    """Train several models on one split, and return a DataFrame with the best first.

    Args:
        texts: As for `train`. Its other arguments apply to every model that has them.
        models: Their names.
        test: A labelled file or DataFrame to score on. By default, a fifth of the rows.
        seeds: How many times to train each model. The figures are means.
        output: A `.csv` file to write. A plot goes beside it as `.png`, and the finished runs
            as `.runs.json`, from which the same call resumes after an interruption.

    Example:
        >>> table = bushu.compare(reviews, models=["ngrams"], epochs=1, verbose=False)
        >>> list(table.columns[:2])
        ['model', 'accuracy']
    """
    import pandas as pd

    require_training()
    names = models.split(",") if isinstance(models, str) else models
    if seeds < 1 or not names:
        raise BushuError("A comparison needs at least one model and one seed.")
    plans = [
        check_settings(
            name, lang=lang, epochs=epochs, radicals=radicals, splitting=splitting, tokens=tokens,
            sizes=own_sizes, max_minutes=max_minutes,
        )
        for name, own_sizes in _sizes_by_model(names, sizes or {}).items()
    ]  # fmt: skip
    journal = plot = None
    if output is not None:
        if Path(output).suffix.lower() != ".csv":
            raise BushuError("Cannot write {path}: its name must end in .csv.", path=output)
        journal, plot = (Path(output).with_suffix(suffix) for suffix in (".runs.json", ".png"))
        for path in (output, journal, plot):
            check_output(path, [texts, test])
    monitor, options = Monitor(verbose, on_event), ReadOptions(**table)
    training = read_examples(texts, labels, options, stars=stars, notify=monitor.note)
    if test is None:
        training, testing = _split(training)
    else:
        known = sorted(set(training.labels))
        testing = read_examples(
            test, None, options, stars=stars, known_labels=known, notify=monitor.note
        )
        testing = _without_overlap(testing, training, monitor)

    finished = _read_journal(journal)
    runs: dict[str, list[Run]] = {plan.model: [] for plan in plans}
    for plan in (replace(plan, seed=seed) for plan in plans for seed in range(seeds)):
        key = _fingerprint(plan, training, testing)
        if key in finished:
            monitor.note(
                Message("{model}, seed {seed}: already done.", model=plan.model, seed=plan.seed)
            )
        else:
            finished[key] = run_once(training, testing, plan, monitor)
            if journal is not None:
                with atomic_write(journal) as draft:
                    draft.write_text(json.dumps(finished), encoding="utf-8")
        runs[plan.model].append(finished[key])
    rows = summarise(runs)
    if plot is not None:
        from bushu.classify.experiments.plot import plot_accuracy_by_size

        write_rows(output, list(rows[0]), [list(row.values()) for row in rows], 0)
        plot_accuracy_by_size(plot, rows)
    return pd.DataFrame(rows)


def _sizes_by_model(names: Sequence[str], sizes: Mapping[str, int]) -> dict[str, dict[str, int]]:
    """Give each model those of the sizes that it has."""
    known = {name: MODELS[name].sizes for name in map(check_model_name, names)}
    for size in sizes:
        if not any(size in own for own in known.values()):
            raise BushuError("None of these models has a size {size!r}.", size=size)
    return {name: {k: v for k, v in sizes.items() if k in own} for name, own in known.items()}


def run_once(training: Examples, testing: Examples, settings: Settings, monitor: Monitor) -> Run:
    started = time.perf_counter()
    outcome = fit(training, settings, monitor)
    if outcome.interrupted:
        raise KeyboardInterrupt
    seconds, classifier = time.perf_counter() - started, Classifier(outcome.scorer)
    scores = classifier.predict_proba(testing.texts)
    task = outcome.scorer.manifest.task
    result, correct = task.evaluate(scores, testing.labels), task.is_right(scores, testing.labels)
    with tempfile.TemporaryDirectory() as folder:
        classifier.save(Path(folder, "model.keras"))
        file_bytes = Path(folder, "model.keras").stat().st_size
    encoder = classifier.encoder
    return {
        "macro_f1": result.macro_f1,
        "loss": result.loss,
        "parameters": classifier.model.count_params(),
        "vocabulary": encoder.id_count + len(encoder.ngrams or ()),
        "file_bytes": file_bytes,
        "seconds": round(seconds, 1),
        "best_epoch": outcome.best_epoch,
        "timed_out": outcome.timed_out,
        "rows": len(correct),
        "correct": np.packbits(correct).tobytes().hex(),
    }


def _split(examples: Examples) -> tuple[Examples, Examples]:
    task = task_for(examples)
    classes = task.strata(task.targets(examples.labels))
    held = assign_folds(normalise_all(examples.texts), classes, 5, seed=0) == 0
    if not held.any():
        raise BushuError(
            "{source} has too few distinct texts to hold some out.", source=examples.source
        )
    return examples.take(np.flatnonzero(~held)), examples.take(np.flatnonzero(held))


def _without_overlap(testing: Examples, training: Examples, monitor: Monitor) -> Examples:
    known = set(normalise_all(training.texts))
    new = [at for at, text in enumerate(normalise_all(testing.texts)) if text not in known]
    if not new:
        raise BushuError(
            "{source}: every text is among the training rows too. Give other rows to {option}, "
            "or leave it out.",
            source=testing.source,
            option=Option("test"),
        )
    if repeats := len(testing.texts) - len(new):
        monitor.note(
            Message("Skipped {rows} whose text is trained on.", rows=Counted(repeats, "test row"))
        )
    return testing.take(new)


def _fingerprint(settings: Settings, *sides: Examples) -> str:
    """Tells a finished run from one on other rows or with other settings."""
    facts = [repr(settings), settings.radicals.text, [(s.texts, s.labels) for s in sides]]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]


def _read_journal(path: Path | None) -> dict[str, Run]:
    try:
        return dict(json.loads(path.read_bytes())) if path and path.exists() else {}
    except (ValueError, TypeError) as error:
        raise BushuError(
            "{path} is not a record of finished runs. Move it away.", path=path
        ) from error
