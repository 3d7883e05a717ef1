import base64
import html
import io
import re
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from conftest import sample_path
from typer.testing import CliRunner

import bushu
from bushu.classify import diagnostics as findings
from bushu.classify.tasks import MultiLabel, SingleLabel
from bushu.cli import app
from bushu.report.model import ReportFacts, TrainingFacts, write_report
from bushu.report.model.verdict import Verdict
from bushu.tables.examples import Examples

TWO = SingleLabel(("a", "b"))
A, B = [0.95, 0.05], [0.05, 0.95]


def facts_of(task, scores, truth, texts=None):
    texts = texts or [f"第{number}条评论" for number in range(len(truth))]
    examples = Examples(texts, truth, list(range(2, len(truth) + 2)), "评论.xlsx", task.multi_label)
    scores = np.array(scores, np.float32)
    return ReportFacts("m.npz", "linear", "zh", task, examples, texts, examples, scores, 0, [])


def words(path):
    """What a reader sees."""
    body = path.read_text("utf-8").partition("<main>")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


@pytest.fixture
def report(tmp_path):
    def written(facts, training=None, ui_lang="en"):
        write_report(tmp_path / "r.html", facts, training, ui_lang)
        return words(tmp_path / "r.html")

    return written


def test_coverage_by_hand(report):
    confidence, correct = np.linspace(0.55, 1, 10), np.array([0, 0, 1, 0, 1, 1, 1, 1, 1, 1], bool)
    assert findings.coverage_curve(confidence, correct)[6] == (0.7, 6 / 7)
    said = report(
        facts_of(TWO, [[0.875, 0.125]] * 50 + [[0.625, 0.375]] * 30, ["a"] * 50 + ["c"] * 30)
    )
    assert "90% right: from a confidence of 0.875, which trusts 62.5% of the rows." in said
    assert "99% right: no threshold" in said and "0.875 62.5% 100.0% 30 100.0%" in said


def test_long_class_names_are_shown_whole(report):
    labels = tuple(
        f"财经新闻-{name}" for name in ("基金期货", "房地产", "股票", "保险", "银行" * 60)
    )
    said = report(facts_of(SingleLabel(labels), np.eye(5), list(labels)))
    assert f"1 2 3 4 5 1 {labels[0]} 1 0 0 0 0 2 {labels[1]}" in said and f"5 {labels[4]} 0" in said


def test_a_tiny_training_set_gets_no_verdict(report):
    facts = facts_of(TWO, [A, B], ["a", "b"])
    said = report(facts, TrainingFacts(TWO.evaluate(facts.scores, ["a", "b"]), [], 0, {}, True))
    assert "too few rows to tell" in said and "times in 100" not in said


@pytest.mark.parametrize(
    ("right_of_a", "right_of_b", "against_majority", "against_svm"),
    [
        (50, 20, "It is worse than always giving", "clearly behind"),
        (80, 0, "It is not clearly better than always giving", "clearly behind"),
        (75, 15, "It makes 50% fewer mistakes", "level with"),
        (77, 15, "It makes 60% fewer mistakes", "ahead of a standard SVM, by less than"),
        (80, 20, "It makes 100% fewer mistakes", "clearly ahead"),
    ],
)
def test_the_verdict(right_of_a, right_of_b, against_majority, against_svm):
    def result(a, b):
        scores = [A] * a + [B] * (80 - a + b) + [A] * (20 - b)
        return TWO.evaluate(np.array(scores), ["a"] * 80 + ["b"] * 20)

    said = Verdict(result(right_of_a, right_of_b)).comparisons(svm=result(75, 15))
    assert against_majority in str(said[0]) and against_svm in str(said[1])


def test_a_class_that_is_mostly_missed_is_named_despite_a_good_accuracy(report):
    said = report(facts_of(TWO, [A] * 996 + [B] * 4, ["a"] * 991 + ["b"] * 9))
    assert "right about 99 times in 100" in said and "misses most rows of 'b'" in said


def test_the_model_the_skipped_rows_and_what_the_thresholds_are_for(small, tmp_path):
    texts, labels = ["很满意", " ", "太差了", "还行"], ["positive", "positive", "negative", ""]
    small.evaluate(texts, labels, report=tmp_path / "r.html", ui_lang="en")
    said = words(tmp_path / "r.html")
    assert said.startswith("Evaluation report Model: reviews.npz (radical-region) · Rows: 2")
    assert "Skipped 1 row with no label (first: row 4). Skipped 1 row with no text" in said
    assert "These thresholds are for new rows" in said


def test_classes_on_one_side_only_are_named_and_not_called_mislabelled(report):
    said = report(facts_of(TWO, [B, B], ["b", "neutral"]))
    assert "No row of 'a'" in said and "no class 'neutral'" in said
    assert "Probably mislabelled: 0" in said and "misses most" not in said


def test_every_suspect_is_in_the_download_and_none_is_a_formula(report, tmp_path):
    texts = ['=HYPERLINK("x")', "+1", "@SUM(A1)", "-很差\n", "同", "同", *map(str, range(44))]
    report(facts_of(TWO, [A] * 50, ["b"] * 5 + ["a"] + ["b"] * 44, texts), ui_lang="zh")
    found = re.findall(r"base64,([^\"]+)", (tmp_path / "r.html").read_text("utf-8"))
    suspects, conflicts = (
        openpyxl.load_workbook(io.BytesIO(base64.b64decode(each))).active for each in found
    )
    assert list(suspects.values)[:2] == [
        ("行号", "文本", "原标签", "模型判断", "置信度"),
        (2, texts[0], "b", "a", 0.95),
    ]
    assert [cell.value for cell in suspects["B"][1:]] == texts[:5] + texts[6:]
    assert {cell.data_type for cell in suspects["B"]} == {"s"}
    assert list(conflicts.values)[1:] == [(6, "同", "b"), (7, "同", "a")]


def test_several_labels_by_hand(report):
    task = MultiLabel(("food", "price"), (0.3, 0.5))
    truth = ["food", "food,price", "none", "price"] * 25
    scores = [[0.4, 0.1], [0.9, 0.2], [0.1, 0.1], [0.35, 0.8]] * 25
    svm = task.evaluate(np.array([[0.9, 0.1]] * 100), truth)
    said = report(facts_of(task, scores, truth), TrainingFacts(svm, [], 0, {}))
    assert "finds 75% of the true labels, and 75% of those it gives" in said
    assert "75.0% micro F1, over all labels likely 67.8% to 81.1%" in said
    assert "81.1% standard SVM: 50.0% 73.3% macro F1" in said and "SVM: 33.3% 50.0% rows" in said
    assert "66.7% micro F1 of the best fixed answer" in said and "clearly ahead" in said
    assert "food 0.300 50 0 25 25 price 0.500 25 25 0 50" in said


def test_several_labels_of_which_none_is_ever_given(report):
    said = report(facts_of(MultiLabel(("a", "b")), [[0.1, 0.1]] * 2, ["none"] * 2))
    assert "No row of 'a', 'b'" in said


def test_a_model_with_no_epochs_has_an_ensemble_and_no_curve(report):
    facts = facts_of(TWO, [A, B], ["a", "b"])
    training = TrainingFacts(
        TWO.evaluate(facts.scores, ["a", "b"]), [], 0, {"teacher": 0.75, "a new part": 0.25}
    )
    said = report(facts, training, "ja")
    assert "教師モデル 75% a new part 25%" in said and "学習曲線" not in said
    assert "学習曲線" in report(facts, replace(training, losses=[(0.5, 0.6)]), "ja")


@pytest.mark.parametrize("ui_lang", ["zh", "ja"])
def test_a_translated_report_has_no_english_left(report, ui_lang):
    task = SingleLabel(("好", "差"))
    facts = facts_of(task, [A, A, B], ["好", "差", "差"], ["同", "同", "异"])
    svm = task.evaluate(facts.scores, facts.scored.labels)
    said = report(facts, TrainingFacts(svm, [(0.5, 0.6), (0.3, 0.5)], 2, {"region": 1}), ui_lang)
    assert set(re.findall("[a-z]{2,}", said)) == {"xlsx", "npz", "linear"}


def test_it_is_in_the_texts_language_unless_another_is_named(npz_file, tmp_path):
    arguments = ["evaluate", npz_file, sample_path("zh"), "--report", tmp_path / "r.html"]
    for flags, start in [([], "评估报告"), (["--ui-lang", "ja"], "評価レポート")]:
        assert CliRunner().invoke(app, list(map(str, arguments + flags))).exit_code == 0
        assert words(tmp_path / "r.html").startswith(f"{start} · sample-zh.csv")


def test_an_unknown_language_is_refused_before_the_work(small):
    for work in (bushu.train, small.evaluate):
        with pytest.raises(bushu.BushuError, match="Unknown language 'fr'"):
            work("missing.csv", ui_lang="fr")
