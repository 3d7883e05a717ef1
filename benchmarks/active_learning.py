"""The studio's choice of rows against random choice, with a set's known labels as the answers.

The simulated person labels 300 rows of `train` in the studio's own order, of which every fourth is
a check drawn at random. The suggestions are renewed after every 10 labels. Both kinds of choice
train the linear model, which is scored on `test`. With --validate, a quarter of `train` stands in
for `test`: settings are chosen that way.
"""

import io
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from common import RESULTS, TOPIC_SETS, Record, mean, parser, print_markdown, read_part

import bushu
from bushu.studio import order
from bushu.studio.evaluation import judge
from bushu.studio.label_book import LabelBook
from bushu.studio.learning import FOLDS, Learner
from bushu.studio.project import Columns, Project, StoredRow
from bushu.studio.rows import Rows
from bushu.tables.examples import Examples
from bushu.tables.label_lists import split_labels

SETS = ("thucnews", "waimai", *TOPIC_SETS)
LABELS, RENEWED_EVERY = 300, 10


def parts(data: Path, name: str, seed: int, validate: bool) -> tuple[Examples, Examples]:
    """The pool, shuffled so that each seed has its own random order, and the rows to score on."""
    train = read_part(data, name, "train")
    shuffled = np.random.default_rng(seed).permutation(len(train.texts))
    if not validate:
        return train.take(shuffled), read_part(data, name, "test")
    held, kept = np.split(shuffled, [len(shuffled) // 4])
    return train.take(kept), train.take(held)


def run(data: Path, name: str, seed: int, validate: bool) -> dict[str, Any]:
    pool, scored = parts(data, name, seed, validate)
    lang = "ja" if name.endswith("_ja") else "zh"

    def evaluate(rows: Any) -> bushu.Evaluation:
        chosen = pool.take(rows)
        model = bushu.train(
            chosen.texts, chosen.labels, model="linear", lang=lang, multi_label=pool.multi_label,
            verbose=False,
        )  # fmt: skip
        return model.evaluate(scored.texts, scored.labels, verbose=False)

    with tempfile.TemporaryDirectory() as folder:
        project = Project.create(Path(folder, "simulated.sqlite"), io.BytesIO(), "simulated")
        project.store_rows([StoredRow(*row) for row in enumerate(pool.texts)], Columns(), lang)
        rows, book = Rows.of(project), LabelBook(project)
        book.set_multi_label(pool.multi_label)
        names = sorted({label for cell in pool.labels for label in split_labels(cell)})
        # The sets' names for their classes are English, and would tell nothing of the texts.
        book.add_categories(f"#{at}#" for at in range(len(names)))
        ids, learner = dict(zip(names, book.current().names, strict=True)), Learner(rows)
        for count in range(LABELS):
            if count % RENEWED_EVERY == 0:
                suggested = learner.choose(book.current())
            row = order.next_turn(rows.draw_order, book.current(), suggested).row
            book.label(row, [ids[label] for label in split_labels(pool.labels[row])])
        labels = book.current()

    checks = labels.given.answers(order.checks(rows.draw_order, labels).tolist())
    held_out = {row: own for f in range(FOLDS) for row, own in learner.hold_out(labels, f).items()}
    quality, result = judge(checks, held_out, labels.names), evaluate(labels.given.answers())
    intervals = [
        (quality.categories[ids[label]].f1, result.classes[label].f1)
        for label in names
        if label in result.classes
    ]
    return {
        "random": evaluate(rows.draw_order[:LABELS]).macro_f1,
        "suggested": result.macro_f1,
        "checks": len(checks),
        "accuracy_error": quality.accuracy.value - result.accuracy,
        "covered": [shown.low <= actual <= shown.high for shown, actual in intervals if shown],
    }


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--validate", action="store_true", help="score on a part of train")
    arguments.add_argument("--draws", type=int, default=3, help="random orders of each set")
    options = arguments.parse_args()
    part = "validation" if options.validate else "test"
    record, finished = Record(RESULTS / f"active-learning-{part}.jsonl", options.tables), {}
    for name in SETS:
        own = [
            record.run(f"{name} {s}", run, options.data, name, s, options.validate)
            for s in range(options.draws)
        ]
        if all(own):
            finished[name] = own
    every = [each for own in finished.values() for each in own]
    table = [
        [name, *(f"{100 * mean(own, column):.1f}" for column in ("random", "suggested"))]
        + [f"{100 * (mean(own, 'suggested') - mean(own, 'random')):+.1f}"]
        for name, own in [*finished.items(), ("mean", every)]
    ]
    print_markdown(f"Macro F1 at {LABELS} labels, %", ["set", "random", "studio", "lead"], table)
    leads = np.mean([[r["suggested"] - r["random"] for r in own] for own in finished.values()], 0)
    covered = [each for own in every for each in own["covered"]]
    print(f"\nThe mean lead by draw: {', '.join(f'{100 * lead:+.1f}' for lead in leads)}.")
    print(f"Checks among the labels: {mean(every, 'checks'):.0f}.")
    print(f"Estimated less actual accuracy: {100 * mean(every, 'accuracy_error'):+.1f} points.")
    print(f"Of {len(covered)} categories' intervals, {np.mean(covered):.0%} held the actual F1.")


if __name__ == "__main__":
    main()
