"""Accuracy against coverage, and thresholds that hold what they promise."""

from dataclasses import asdict

import numpy as np
import pytest

from bushu.classify.tasks import MultiLabel, SingleLabel
from bushu.classify.tasks.coverage import ConfidenceRanking


def ranking(confidence, is_right):
    is_right = np.array(is_right, bool)
    return ConfidenceRanking(np.float32(confidence), is_right, np.zeros_like(is_right))


def test_the_table_goes_down_to_the_surest_row():
    table = ranking([0.9, 0.8004, 0.8001, 0.6, 0.99999], [1, 0, 1, 0, 1]).table()
    assert [(each.threshold, each.rows, each.accuracy) for each in table] == [
        (0.6, 5, 0.6),
        (0.8, 4, 0.75),
        (0.899, 2, 1.0),
        (0.99998, 1, 1.0),
    ]


def test_a_perfect_score_proves_only_what_its_rows_can():
    # 0.9 ** 42 is the first power under a quarter of 5%, and 0.95 ** 86.
    found = {
        rows: [each.threshold for each in ranking([0.75] * rows, [1] * rows).safe_thresholds()]
        for rows in (41, 42, 86)
    }
    assert found == {41: [None] * 3, 42: [0.75, None, None], 86: [0.75, 0.75, None]}


def test_a_threshold_holds_its_accuracy_as_often_as_it_says():
    rng, true_accuracies = np.random.default_rng(0), []
    for _ in range(200):
        confidence = rng.uniform(0.5, 1, 1500)
        found = ranking(confidence, rng.random(1500) < confidence).safe_thresholds()[0]
        if found.threshold is not None:
            true_accuracies.append((1 + found.threshold) / 2)
    assert len(true_accuracies) > 170 and np.mean(true_accuracies) < 0.95
    assert np.mean(np.array(true_accuracies) < 0.9) <= 0.05


@pytest.mark.parametrize("task", [SingleLabel(("a", "b")), MultiLabel(("a", "b"))])
def test_rows_whose_label_the_model_lacks_should_be_passed_on(task):
    first = np.float32([0.875] * 100 + [0.625] * 50)
    truth = ["a"] * 99 + ["other"] * 51
    result = task.evaluate(np.stack([first, 1 - first], axis=1), truth)
    assert [(each.rows, each.accuracy, each.unknown_passed) for each in result.coverage] == [
        (150, pytest.approx(0.66), 0),
        (100, 0.99, pytest.approx(50 / 51)),
    ]
    assert asdict(result)["thresholds"][0] == {
        "target": 0.9,
        "confidence_level": 0.95,
        "threshold": 0.875,
        "coverage": 100 / 150,
        "accuracy": 0.99,
    }


def test_predicting_with_a_threshold_keeps_the_rows_that_the_table_counts(small, sample):
    texts = sample.texts[200:]
    for each in small.evaluate(texts, sample.labels[200:], verbose=False).coverage:
        kept = [p for p in small.predict(texts, min_confidence=each.threshold) if p.label]
        assert len(kept) == each.rows
