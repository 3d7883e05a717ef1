"""Teaching in the studio, with a set's known labels as the answers.

The simulated person names the categories, and labels 300 rows in the studio's own order, of which
every fourth is a check drawn at random. The suggestions are renewed after every 10 labels. The
studio's model, which also learns from the names, is scored after 50 labels and after 300. Beside it
stands the linear model from the labels alone, on the same rows and on random ones.

Rows come from `train` and are scored on `test`. A set of themes has one file, of which a quarter is
held out. With --validate, a quarter of `train` stands in for `test`: settings are chosen that way.
"""

import io
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from categories import SECTIONS
from common import RESULTS, TOPIC_SETS, Record, mean, parser, print_markdown
from sklearn.metrics import f1_score

import bushu
from bushu.analysis.codebook.names import topic_name
from bushu.core.translations import wording
from bushu.studio.jobs import order
from bushu.studio.jobs.evaluation import judge
from bushu.studio.jobs.learning import FOLDS, Learner
from bushu.studio.storage.database import transaction
from bushu.studio.storage.label_store import LabelStore
from bushu.studio.storage.project import Project
from bushu.studio.storage.row_store import StoredRow, write_rows
from bushu.studio.storage.work_store import WorkStore

THEMES = tuple(f"themes/{name}" for name in ("intents_zh", "trades_ja", "laptop_zh", "phone_ja"))
GROUPS = {
    "ten categories or more": ("thucnews", *THEMES),
    "fewer": ("waimai", *TOPIC_SETS),
}
EARLY, LABELS, RENEWED_EVERY = 50, 300, 10
# These sets name their classes in English, where a person would use the language of the texts.
NAMES = SECTIONS | {"positive": "好评", "negative": "差评"}


def parts(data: Path, name: str, lang: str, seed: int, validate: bool) -> list[pd.DataFrame]:
    """The pool, shuffled so that each seed has its own random order, and the rows to score on."""

    def names_in(cell: str) -> set[str]:
        if name in THEMES:
            return set(filter(None, cell.split("|")))
        own = set(cell.split(",")) - {"none"}
        return {NAMES.get(each) or wording(lang).render(topic_name(each)) for each in own}

    def read(path: Path) -> pd.DataFrame:
        frame = pd.read_csv(path, keep_default_na=False, dtype=object)
        return frame.assign(label=list(map(names_in, frame.label)))

    whole = read(data / (f"{name}.csv" if name in THEMES else f"{name}/train.csv"))
    whole = whole.sample(frac=1, random_state=seed, ignore_index=True)
    if name in THEMES or validate:
        return [whole[len(whole) // 4 :].reset_index(drop=True), whole[: len(whole) // 4]]
    return [whole, read(data / name / "test.csv")]


def run(data: Path, name: str, seed: int, validate: bool) -> dict[str, Any]:
    lang = "ja" if name.endswith("_ja") else "zh"
    pool, scored = parts(data, name, lang, seed, validate)
    names, multi_label = sorted(set().union(*pool.label)), set(map(len, pool.label)) != {1}
    ids, learner = {own: at for at, own in enumerate(names, 1)}, Learner(list(pool.text), lang)

    def table(sets: Any) -> Any:
        return np.array([[own in each for own in names] for each in sets])

    def scores(model: bushu.Classifier) -> tuple[Any, float]:
        """Each category's F1, and the proportion of rows with every label right."""
        truth, guessed = table(scored.label), table(p.labels for p in model.predict(scored.text))
        f1 = f1_score(truth, guessed, average=None, zero_division=0)
        return f1, (truth == guessed).all(axis=1).mean()

    def from_labels_alone(rows: Any) -> float:
        chosen = pool.iloc[list(rows)]
        cells = [sorted(own) if multi_label else min(own) for own in chosen.label]
        # A class needs two rows.
        kept = [at for at, cell in enumerate(cells) if multi_label or cells.count(cell) > 1]
        model = bushu.train(
            chosen.text.iloc[kept], [cells[at] for at in kept], model="linear", lang=lang,
            multi_label=multi_label, verbose=False,
        )  # fmt: skip
        return scores(model)[0].mean()

    result: dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as folder:
        project = Project.create(Path(folder, "simulated.sqlite"), io.BytesIO(), "simulated")
        with transaction(project.path, write=True) as db:
            _, draws = write_rows(db, [StoredRow(1, "", *row) for row in enumerate(pool.text)])
        work, draw_order = WorkStore(project), np.argsort(draws)
        LabelStore(work).name_categories(names, multi_label=multi_label)
        for count in range(1, LABELS + 1):
            if count % RENEWED_EVERY == 1:
                suggested = learner.suggest(work.current().labels, draw_order)
            row = order.next_row(draw_order, work.current().labels, suggested).row
            LabelStore(work).label(row, [ids[own] for own in pool.label[row]])
            if count in (EARLY, LABELS):
                labels = work.current().labels
                f1, accuracy = scores(learner.predict(labels, draw_order).classifier)
                result[f"studio {count}"] = f1.mean()
                result[f"alone {count}"] = from_labels_alone(labels.given.answers())

    checks = labels.given.answers(order.checks(draw_order, labels).tolist())
    folds = (learner.hold_out(labels, draw_order, part) for part in range(FOLDS))
    quality = judge(checks, {row: own for fold in folds for row, own in fold.items()}, labels.names)
    intervals = zip((quality.categories[ids[own]].f1 for own in names), f1, strict=True)
    return result | {
        "random": from_labels_alone(draw_order[:LABELS]),
        "accuracy_error": quality.accuracy.value - accuracy,
        "covered": [bool(shown.low <= own <= shown.high) for shown, own in intervals if shown],
    }


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--validate", action="store_true", help="score on a part of train")
    arguments.add_argument("--draws", type=int, default=1, help="random orders of each set")
    options = arguments.parse_args()
    part = "validation" if options.validate else "test"
    record = Record(RESULTS / f"active-learning-{part}.jsonl", options.tables)
    columns = [f"alone {EARLY}", f"studio {EARLY}", "random", f"alone {LABELS}", f"studio {LABELS}"]
    table, every = [], []
    for group, sets in GROUPS.items():
        finished = {}
        for name in sets:
            own = [
                record.run(f"{name} {seed}", run, options.data, name, seed, options.validate)
                for seed in range(options.draws)
            ]
            finished |= {name: own} if all(own) else {}
        every += (runs := [each for own in finished.values() for each in own])
        for name, own in [*finished.items(), (f"mean, {group}", runs)] * bool(runs):
            table.append([name, *(f"{100 * mean(own, column):.1f}" for column in columns)])
    header = ["set", f"{EARLY}: labels alone", "with names", f"{LABELS}: random rows"]
    print_markdown("Macro F1, %", [*header, "labels alone", "with names"], table)
    covered = [each for own in every for each in own["covered"]]
    print(f"\nEstimated less actual accuracy: {100 * mean(every, 'accuracy_error'):+.1f} points.")
    print(f"Of {len(covered)} categories' intervals, {np.mean(covered):.0%} held the actual F1.")


if __name__ == "__main__":
    main()
