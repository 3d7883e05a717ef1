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

from bushu.backend import require_training, start_training
from bushu.classifier import Classifier
from bushu.console import Console
from bushu.datasets.errors import BushuError
from bushu.datasets.examples import Examples, read_examples
from bushu.datasets.files import StrPath, check_output, written_whole
from bushu.datasets.normalise import normalise_all
from bushu.datasets.splits import assign_folds
from bushu.datasets.tables import ReadOptions, write_rows
from bushu.datasets.tables.table import counted
from bushu.evaluation import evaluate_scores, wilson_interval
from bushu.labelling import TableOptions
from bushu.manifest import DEFAULT_MODEL
from bushu.training.api import fit
from bushu.training.job import RadicalFiles, Settings, check_settings

DEFAULT_MODELS = (DEFAULT_MODEL, "fasttext-bigram", "ngrams-tfidf", "region")
Run = dict[str, Any]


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
    **table: Unpack[TableOptions],
) -> Any:
    """Train several models on one split, and return a DataFrame with the best first.

    The other arguments are those of `train`, and apply to every model that has them.

    Args:
        test: A labelled file or DataFrame to score on. By default, a fifth of the rows.
        seeds: How many times to train each model. The figures are means.
        output: A `.csv` file to write. A plot goes beside it as `.png`, and the finished runs
            as `.runs.json`, from which the same call goes on after an interruption.
    """
    import pandas as pd

    require_training()
    names = models.split(",") if isinstance(models, str) else models
    if seeds < 1 or not names:
        raise BushuError("A comparison needs at least one model and one seed.")
    plans = [
        check_settings(name, lang, epochs, 0, None, radicals, splitting, tokens, sizes, max_minutes)
        for name in dict.fromkeys(name.strip().lower() for name in names)
    ]
    journal = plot = None
    if output is not None:
        if Path(output).suffix.lower() != ".csv":
            raise BushuError(f"Cannot write {output}: its name must end in .csv.")
        journal, plot = (Path(output).with_suffix(suffix) for suffix in (".runs.json", ".png"))
        for path in (output, journal, plot):
            check_output(path, [texts, test])
    console, options = Console(verbose), ReadOptions(**table)
    learnt = read_examples(texts, labels, options, stars=stars, notify=console.note)
    if test is None:
        learnt, tested = _split(learnt)
    else:
        known = sorted(set(learnt.labels))
        tested = read_examples(
            test, None, options, stars=stars, known_labels=known, notify=console.note
        )
        tested = _without_learnt(tested, learnt, console)

    plans = _with_own_sizes(plans) if sizes else plans
    finished = _read_journal(journal)
    runs: dict[str, list[Run]] = {plan.model: [] for plan in plans}
    for plan in (replace(plan, seed=seed) for plan in plans for seed in range(seeds)):
        key = _fingerprint(plan, learnt, tested)
        if key in finished:
            console.note(f"{plan.model}, seed {plan.seed}: already done.")
        else:
            finished[key] = run_once(learnt, tested, plan, console)
            if journal is not None:
                with written_whole(journal) as draft:
                    draft.write_text(json.dumps(finished), encoding="utf-8")
        runs[plan.model].append(finished[key])
    rows = summarise(runs)
    if plot is not None:
        from bushu.report.scatter import plot_accuracy_by_size

        write_rows(output, list(rows[0]), [list(row.values()) for row in rows], 0)
        plot_accuracy_by_size(plot, rows)
    return pd.DataFrame(rows)


def _with_own_sizes(plans: list[Settings]) -> list[Settings]:
    """Give each model those of the sizes that it has."""
    start_training()
    from bushu.training.epochs import default_sizes

    known = {plan.model: default_sizes(plan.model) for plan in plans}
    for size in plans[0].sizes:
        if not any(size in sizes for sizes in known.values()):
            raise BushuError(f"None of these models has a size {size!r}.")
    return [
        replace(plan, sizes={k: v for k, v in plan.sizes.items() if k in known[plan.model]})
        for plan in plans
    ]


def run_once(learnt: Examples, tested: Examples, settings: Settings, console: Console) -> Run:
    started = time.perf_counter()
    outcome = fit(learnt, settings, console)
    if outcome.interrupted:
        raise KeyboardInterrupt
    seconds, classifier = time.perf_counter() - started, Classifier(outcome.model)
    scores = classifier.predict_proba(tested.texts)
    result = evaluate_scores(scores, classifier.labels, tested.labels)
    correct = np.array(classifier.labels)[scores.argmax(axis=1)] == np.array(tested.labels)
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


def summarise(runs: Mapping[str, Sequence[Run]]) -> list[dict[str, Any]]:
    """A row for each model, best first. `p_value` is for its difference from the best."""
    hits = {model: mean_hits(each) for model, each in runs.items()}
    ranked = sorted(runs, key=lambda model: -hits[model].mean())
    rows = []
    for model in ranked:
        accuracy = float(hits[model].mean())
        low, high = wilson_interval(accuracy, len(hits[model]))
        shares = {"accuracy": accuracy, "accuracy_low": low, "accuracy_high": high}
        shares |= {name: _mean(runs[model], name) for name in ("macro_f1", "loss")}
        counts = ("parameters", "vocabulary", "file_bytes")
        rows.append(
            {"model": model}
            | {name: round(value, 4) for name, value in shares.items()}
            | {name: round(_mean(runs[model], name)) for name in counts}
            | {
                "seconds": round(_mean(runs[model], "seconds"), 1),
                "p_value": round(paired_test(hits[model], hits[ranked[0]]), 4),
                "seeds": len(runs[model]),
                "timed_out": any(run["timed_out"] for run in runs[model]),
            }
        )
    return rows


def mean_hits(runs: Sequence[Run]) -> np.ndarray:
    """For each test row, the share of these runs that got it right."""
    return np.mean([_correct(run) for run in runs], axis=0)


def paired_test(hits: np.ndarray, other_hits: np.ndarray) -> float:
    """A two-sided sign test over the rows. With one seed, that is McNemar's exact test."""
    from scipy.stats import binomtest

    wins, losses = int((hits > other_hits).sum()), int((hits < other_hits).sum())
    return float(binomtest(wins, wins + losses).pvalue) if wins + losses else 1.0


def _mean(runs: Sequence[Run], name: str) -> float:
    return float(np.mean([run[name] for run in runs]))


def _correct(run: Run) -> np.ndarray:
    return np.unpackbits(np.frombuffer(bytes.fromhex(run["correct"]), np.uint8), count=run["rows"])


def _split(examples: Examples) -> tuple[Examples, Examples]:
    classes = np.unique(examples.labels, return_inverse=True)[1]
    held = assign_folds(normalise_all(examples.texts), classes, 5, seed=0) == 0
    if not held.any():
        raise BushuError(f"{examples.source} has too few distinct texts to hold some out.")
    return examples.take(np.flatnonzero(~held)), examples.take(np.flatnonzero(held))


def _without_learnt(tested: Examples, learnt: Examples, console: Console) -> Examples:
    known = set(normalise_all(learnt.texts))
    new = [at for at, text in enumerate(normalise_all(tested.texts)) if text not in known]
    if not new:
        raise BushuError(
            f"{tested.source}: every text is among the training rows too. "
            "Give other rows to --test, or leave it out."
        )
    if repeats := len(tested.texts) - len(new):
        console.note(f"Skipped {counted(repeats, 'test row')} whose text is trained on.")
    return tested.take(new)


def _fingerprint(settings: Settings, *sides: Examples) -> str:
    """Tells a finished run from one on other rows or with other settings."""
    facts = [repr(settings), settings.radicals.text, [(s.texts, s.labels) for s in sides]]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]


def _read_journal(path: Path | None) -> dict[str, Run]:
    try:
        return dict(json.loads(path.read_bytes())) if path and path.exists() else {}
    except (ValueError, TypeError) as error:
        raise BushuError(f"{path} is not a record of finished runs. Move it away.") from error
