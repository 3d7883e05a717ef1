"""A classifier passes on a text that it is not sure enough of."""

import pandas as pd
import pytest
from conftest import AWKWARD
from test_multi_label import MODEL

import bushu


def test_exactly_the_texts_under_the_least_confidence_lose_their_label(small):
    plain = small.predict(AWKWARD)
    least = sorted(each.confidence for each in plain)[5]
    found = small.predict(AWKWARD, min_confidence=least)
    assert [each.label for each in found] == [
        each.label if each.confidence >= least else None for each in plain
    ]
    assert [each.confidence for each in found] == [each.confidence for each in plain]
    assert [each.label is None for each in found] == ["unsure" in each.flags for each in found]
    assert [each.prediction for each in small.explain(AWKWARD, min_confidence=least)] == found
    frame = small.label_frame(pd.DataFrame({"text": AWKWARD}, dtype=object), min_confidence=least)
    assert frame.prediction.isna().sum() == 5


def test_a_fallback_alone_goes_where_the_model_is_unsure_but_not_to_an_empty_text(small):
    plain, found = small.predict([*AWKWARD, ""]), small.predict([*AWKWARD, ""], fallback="other")
    expected = ["other" if "unsure" in each.flags else each.label for each in plain]
    assert [each.label for each in found] == expected
    assert {"other", "positive", None} <= set(expected)


def test_a_multi_label_model_withholds_all_of_its_labels():
    topics = bushu.load(MODEL)
    (withheld,) = topics.predict(["有点贵"], min_confidence=1)
    (replaced,) = topics.predict(["有点贵"], min_confidence=1, fallback="other")
    assert (withheld.labels, replaced.labels) == ((), ("other",))


@pytest.mark.parametrize(
    "option",
    [{"min_confidence": value} for value in (90, -0.1, float("nan"), "0.9")] + [{"fallback": " "}],
)
def test_a_meaningless_setting_is_refused(small, option):
    with pytest.raises(bushu.BushuError, match=next(iter(option))):
        small.predict(["好"], **option)
