"""Labels as people type them become classes, and every row that is left out is counted."""

import pandas as pd
import pytest

from bushu.core.errors import BushuError
from bushu.tables import ReadOptions
from bushu.tables.examples import read_examples, read_texts
from bushu.tables.labels import label_key
from bushu.tables.ratings import read_rating

STARS = "1-2=negative,4-5=positive"


def read(labels, **arguments):
    notes = []
    texts = [f"第{number}条" for number in range(len(labels))]
    return read_examples(texts, labels, notify=notes.append, **arguments), " ".join(map(str, notes))


def test_spellings_of_a_label_are_merged_and_reported():
    examples, notes = read(["positive ", "Positive", "Positive", "ＢＡＤ", "bad", "bad", "Bad."])
    assert examples.labels == ["Positive"] * 3 + ["bad"] * 4
    assert "'Positive', 'positive ' as 'Positive'" in notes


def test_invisible_marks_make_no_class_and_stay_in_no_name():
    labels = ["物流\u200b", "物流\u200b", "物流", "\u202e质量", "\u202e质量", "\u200e"]
    assert read(labels)[0].labels == ["物流"] * 3 + ["质量"] * 2
    lists = ["物流\u200b,质量", "物流", "\u202a质量\u202c"]
    assert read(lists, multi_label=True)[0].labels == ["物流,质量", "物流", "质量"]


def test_whole_numbers_lose_their_point():
    assert read([1, "1.0", 0.0, "0"])[0].labels == ["1", "1", "0", "0"]
    assert read(pd.Series([1, 1, None, 0, 0]))[0].labels == ["1", "1", "0", "0"]


@pytest.mark.parametrize(("one", "other"), [("1.1", "1.10"), ("-1", "1"), ("C", "C++")])
def test_different_labels_stay_apart(one, other):
    assert label_key(one) != label_key(other)


def test_unusable_rows_are_skipped_and_counted():
    notes = []
    texts = ["一", "\u3000", "三", "四", "五", "六", "七", "八"]
    labels = ["a", "a", "a", None, "#N/A", "NA", "NA", "rare"]
    examples = read_examples(texts, labels, notify=notes.append)
    assert (examples.texts, examples.rows) == (["一", "三", "六", "七"], [1, 3, 6, 7])
    assert list(map(str, notes)) == [
        "Skipped 2 rows with no label (first: row 4).",
        "Skipped 1 row with no text (first: row 2).",
        "Skipped 1 row whose class has only one row: 'rare'.",
    ]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([], "there are no rows"),
        (["", " "], "every row has no label"),
        (["a", "A"], "every row has the label 'a'"),
        (["a", "a", "b"], "only the class 'a' has more than one row"),
        (["a", "b", "c"], "every row has a different label"),
        (list(range(1_001)) * 2, "1,001 classes, and the limit is 1,000"),
    ],
)
def test_labels_that_cannot_be_learnt_name_the_cause(labels, message):
    with pytest.raises(BushuError, match=message):
        read(labels)


def test_texts_and_labels_must_pair_up():
    with pytest.raises(BushuError, match="2 texts and 1 label"):
        read_examples(["好", "差"], ["a"])
    with pytest.raises(BushuError, match="no labels"):
        read_examples(["好", "差"])


@pytest.mark.parametrize(
    "label",
    [
        "4",
        "4.0",
        "４",
        "4星",
        "四星",
        "4颗星",
        "4分",
        "星4つ",
        "★4",
        "★★★★☆",
        "⭐️⭐️⭐️⭐️",
        "4/5",
        "4 Stars",
        "推荐",
        "评分：4分（满分5分）",
        "5つ星のうち4.0",
        "4.0 out of 5 stars",
        "4 - 比较满意",
        "★★★★☆ 4.0",
    ],
)
def test_ways_to_write_four_stars(label):
    assert read_rating(label) == 4


@pytest.mark.parametrize(
    "label", ["一般", "有一点贵", "2026-03-04", "1-2", "-1", "20260304", "★★ 4"]
)
def test_a_cell_without_exactly_one_rating_has_none(label):
    assert read_rating(label) is None


def test_doubans_words_are_one_to_five():
    assert list(map(read_rating, ["很差", "较差", "还行", "推荐", "力荐"])) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("labels", "option"),
    [(["物流,质量", "质量、物流", "物流"], "multi_label"), (["3.7", "4", "1.5"], "stars")],
)
def test_lists_and_scores_taken_as_classes_get_a_warning(labels, option):
    assert f"use `{option}`" in read(labels * 2)[1]
    assert read(["good, really", "bad"] * 2)[1] == read(["1", "2"] * 2)[1] == ""


def test_stars_become_classes_and_the_middle_is_dropped():
    examples, notes = read([1, "2星", 3, "★★★★☆", 4.5, "未评"], stars=STARS)
    assert examples.labels == ["negative", "negative", "positive", "positive"]
    assert "1 row with a rating that `stars` leaves out (first: row 3)" in notes
    assert "1 row with a label that is no rating, '未评'" in notes


@pytest.mark.parametrize(
    ("stars", "message"),
    [
        ("low=bad", "cannot read"),
        ("1-3=a,3-5=b", "overlaps"),
        (STARS, "row 1: 'good' is not a rating"),
    ],
)
def test_stars_that_do_not_fit_are_refused(stars, message):
    with pytest.raises(BushuError, match=message):
        read(["good", "bad"], stars=stars)


def test_evaluation_uses_the_models_spelling_and_keeps_other_labels():
    examples, notes = read(["POSITIVE", "1.0", "neutral"], known_labels=["Positive", "1"])
    assert examples.labels == ["Positive", "1", "neutral"]
    assert "no class 'neutral'" in notes
    with pytest.raises(BushuError, match=r"none of its labels \('好'\)"):
        read(["好"], known_labels=["Positive", "1"])


def test_the_label_column_is_chosen_only_when_that_is_safe():
    frame = pd.DataFrame(
        {"评论": list("一二三四"), "类别": list("书书衣衣"), "评分": [1, 5, 1, 5], "prediction": 1}
    )
    with pytest.raises(BushuError, match="any of '类别', '评分'.*`label_column`"):
        read_examples(frame)
    assert read_examples(frame, options=ReadOptions(label_column="2")).labels == list("书书衣衣")
    assert read_examples(frame, stars=STARS).labels == ["negative", "positive"] * 2
    assert read_examples(frame, known_labels=["1", "5"]).labels == list("1515")
    with pytest.raises(BushuError, match="both the text and the label"):
        read_examples(frame, options=ReadOptions(text_column="评论", label_column="评论"))


def test_unlabelled_texts_lose_their_blanks():
    notes = []
    assert read_texts(["好", " ", None], notify=notes.append) == ["好"]
    assert list(map(str, notes)) == ["Skipped 2 rows with no text."]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["4/10", "2/10"], "/10' are on a longer scale"),
        ([10, 8, 4, 2], "'10', '8' are on a longer scale"),
        (["4/5", "4/10"], "different scales"),
    ],
)
def test_ratings_out_of_ten_are_not_read_as_out_of_five(labels, message):
    with pytest.raises(BushuError, match=message):
        read(labels, stars=STARS)


def test_a_scale_of_ten_and_a_code_for_no_answer_are_read():
    examples, _ = read(["4/10", "9/10"] * 2, stars="1-4=bad,7-10=good")
    assert examples.labels == ["bad", "good"] * 2
    assert read([1, 5, 2, 4, 99], stars=STARS)[0].labels == ["negative", "positive"] * 2
