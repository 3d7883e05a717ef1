import html

import numpy as np
import pytest

import bushu
from bushu.report import findings
from bushu.tasks import SingleLabel


def test_coverage_by_hand():
    confidence, correct = np.linspace(0.55, 1, 10), np.array([0, 0, 1, 0] + [1] * 6, bool)
    table = findings.coverage_table(confidence, correct)
    assert (table[0].accuracy, table[0].rows_to_check) == (0.7, 0)
    assert (table[-1].share, table[-1].accuracy, table[-1].rows_to_check) == (0.5, 1, 5)
    assert findings.coverage_curve(confidence, correct)[6] == (0.7, 6 / 7)


def test_a_model_no_better_than_the_majority_is_called_so():
    result = SingleLabel(("a", "b")).evaluate(
        np.tile([0.9, 0.1], (100, 1)), ["a"] * 80 + ["b"] * 20
    )
    said = " ".join(findings.verdict(result, majority=0.8, svm=0.95))
    assert "not clearly better" in said and "clearly behind" in said


@pytest.mark.slow
def test_a_training_report_finds_planted_faults_and_keeps_text_as_text(sample, browser, tmp_path):
    planted = "非常满意，房间很干净，服务很好，推荐<script>document.title='hacked'</script>"
    texts = [*sample.texts, planted, "还行吧", "还行吧"]
    labels = [*sample.labels, "negative", "positive", "negative"]
    bushu.train(texts, labels, epochs=2, report=tmp_path / "r.html")
    page, fetched = browser.new_page(), []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto((tmp_path / "r.html").as_uri())
    assert len(fetched) == 1 and page.title().startswith("bushu report")
    assert planted in page.inner_text("#mislabelled")
    assert "positive: 242\nnegative: 243" in page.inner_text("#conflicts")
    assert "SVM" in page.inner_text("#verdict") and "243 rows, each scored" in page.inner_text(
        "body"
    )
    assert "太" in page.inner_text("#phrases tr:first-child")
    assert page.locator("#learning circle").count() == 4
    counts = page.locator("#confusion td[style]").all_inner_texts()
    assert sum(map(int, counts)) == 243


def test_classes_on_one_side_only_are_named_and_not_called_mislabelled(small, tmp_path):
    texts = ["非常满意，很好", "非常满意，很好，推荐"]
    small.evaluate(texts, ["positive", "neutral"], report=tmp_path / "r.html")
    page = html.unescape((tmp_path / "r.html").read_text("utf-8"))
    assert "No row of 'negative'" in page and "no class 'neutral'" in page
    assert "Probably mislabelled: 0" in page
