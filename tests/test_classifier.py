import pickle
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from conftest import AWKWARD, FORMAT_1
from hypothesis import given
from hypothesis import strategies as st

import bushu
from bushu.classify.tasks import SingleLabel
from bushu.classify.tasks.metrics import calibration_error, wilson_interval

ANY_TEXT = st.text(st.characters(exclude_categories=()) | st.sampled_from("好差不 ｶﾞ㍑\u0301"))


@given(st.lists(ANY_TEXT, max_size=4))
def test_any_string_gets_an_answer_and_spans_of_itself(small, texts):
    np.testing.assert_allclose(small.predict_proba(texts).sum(axis=1), 1, atol=1e-5)
    for text, found in zip(texts, small.explain(texts), strict=True):
        assert (found.prediction.label is None) == (found.prediction.flags == ("empty",))
        edges = [
            edge
            for span in sorted(found.spans, key=lambda s: s.start)
            for edge in (span.start, span.end)
        ]
        assert edges == sorted(edges)
        assert all(span.text == text[span.start : span.end] != "" for span in found.spans)


def test_blank_texts_keep_their_rows(small):
    texts = pd.Series(["", "\u3000", None, np.nan, "不错"], index=[5, 4, 3, 2, 1])
    assert small.predict(texts)[:4] == [bushu.Prediction(None, 0.0, ("empty",))] * 4
    assert small.predict_proba(texts)[:4].tolist() == [[0.5, 0.5]] * 4
    assert small.predict([]) == [] and small.predict_proba([]).shape == (0, 2)


def test_width_and_script_change_no_score(small):
    wide = "等了１２０分钟，ＷｉＦｉ断了"
    np.testing.assert_array_equal(
        small.predict_proba([wide, "這家餐廳的服務很差"]),
        small.predict_proba([unicodedata.normalize("NFKC", wide), "这家餐厅的服务很差"]),
    )


def test_a_text_scores_the_same_alone_and_in_company(small):
    alone = np.vstack([small.predict_proba([text]) for text in AWKWARD])
    np.testing.assert_allclose(small.predict_proba(["", *AWKWARD] * 30)[-12:], alone, atol=1e-5)


def test_long_texts_score_in_numpy_as_in_keras(small, sample):
    rng, characters = np.random.default_rng(0), list("".join(sample.texts))
    texts = ["".join(rng.choice(characters, length)) for length in range(440, 1500, 35)]
    in_keras = small.model(small.encoder.encode(texts))
    found, expected = (np.log(scores) for scores in (small.predict_proba(texts), in_keras))
    np.testing.assert_allclose(found, expected, atol=1e-3)


@pytest.mark.parametrize(
    ("text", "flag", "raised"),
    [
        ("猫 " * 1_500_000, "truncated", True),
        ("好" * 10_000, "truncated", False),
        ("㍿" * 2501, "truncated", True),
        ("방이 정말 깨끗해요", "unfamiliar", True),
        ("the room was very clean and tidy", "unfamiliar", True),
        ("12345", "unfamiliar", True),
        ("房间很干净，wifi也快！", "unfamiliar", False),
        ("太差了，非常失望", "unsure", False),
    ],
    ids=range(8),
)
def test_flags(small, text, flag, raised):
    (prediction,) = small.predict([text])
    assert prediction.label is not None and (flag in prediction.flags) == raised


def test_unsure_means_under_seventy_percent(small, sample):
    predictions = small.predict([text[:2] for text in sample.texts])
    assert {("unsure" in p.flags, p.confidence < 0.7) for p in predictions} == {
        (True, True),
        (False, False),
    }


def test_deleting_the_top_spans_moves_the_score_more_than_deleting_others(small, sample):
    random, texts = np.random.default_rng(0), sample.texts[200:]
    drops = []
    for text, found in zip(texts, small.explain(texts), strict=True):
        top = next(span for span in found.spans if span.weight > 0)
        size = top.end - top.start
        starts = [top.start, *random.integers(0, len(text) - size + 1, 5)]
        scores = np.log(
            small.predict_proba([text] + [text[:at] + text[at + size :] for at in starts])
        )
        margins = (scores[:, 1] - scores[:, 0]) * (
            1 if found.prediction.label == "positive" else -1
        )
        drops.append([margins[0] - margins[1], margins[0] - margins[2:].mean()])
    top_drop, random_drop = np.mean(drops, axis=0)
    assert top_drop > 2 * max(random_drop, 0) and top_drop > 0.5


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ("zh-sentiment", "等 了 两个 小时 ， 送来 都 凉 了"),
        ("ja-sentiment", "ありがとう ございました 。 とても 美味しかったです"),
        (FORMAT_1 / "default.npz", "房間 不 乾淨 ， 服務態度 惡劣"),
    ],
    ids=["zh", "ja", "format 1"],
)
def test_evidence_ends_at_word_bounds(model, words):
    (found,) = bushu.load(model).explain([words.replace(" ", "")])
    bounds = set(np.cumsum([0, *map(len, words.split())]))
    assert found.spans and {edge for s in found.spans for edge in (s.start, s.end)} <= bounds


def test_an_unseen_character_shows_its_parts(small):
    assert small.explain(["𠮷很好"])[0].unseen == {"𠮷": "土口"}


def test_an_explanation_displays_as_escaped_highlighted_text(small):
    page = small.explain(["<script>太差了</script>"])[0]._repr_html_()
    assert "<script>" not in page and "&lt;" in page and "<mark" in page


def test_a_frame_comes_back_with_new_columns(small):
    frame = pd.DataFrame({"订单": ["007", "008"], "评论": ["非常满意，很好", None]}, index=[7, 3])
    labelled = small.label_frame(frame, explain=True)
    assert list(labelled) == ["订单", "评论", "prediction", "confidence", "flags", "evidence"]
    assert labelled.prediction[7] == "positive" and labelled["flags"][3] == "empty"
    pd.testing.assert_frame_equal(labelled[["订单", "评论"]], frame)


@pytest.mark.backend
@pytest.mark.parametrize("file", ["npz_file", "keras_file"])
def test_a_classifier_pickles_and_is_shared_between_threads(file, request, sample):
    classifier = pickle.loads(pickle.dumps(bushu.load(request.getfixturevalue(file))))
    batches = [sample.texts[at : at + 3] for at in range(0, 60, 3)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(classifier.predict, batches))
    assert found == list(map(classifier.predict, batches))


def test_scores_worked_out_by_hand():
    scores = np.array([[0.9, 0.1], [0.8, 0.2], [0.4, 0.6], [0.3, 0.7], [0.9, 0.1]])
    result = SingleLabel(("a", "b")).evaluate(scores, ["a", "a", "a", "b", "c"])
    assert result.accuracy == 0.6 and result.confusion == [[2, 1, 0], [0, 1, 0], [1, 0, 0]]
    assert result.macro_f1 == pytest.approx((2 / 3 + 2 / 3 + 0) / 3)
    assert (result.classes["b"].precision, result.classes["b"].recall) == (0.5, 1)
    assert wilson_interval(0.5, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)
    assert calibration_error(np.array([0.9, 0.9, 0.6]), np.array([1, 0, 1])) == pytest.approx(0.4)


def test_the_wrong_kind_of_argument_gets_the_right_advice(small):
    frame = pd.DataFrame({"text": ["很好", "很差"], "label": small.labels})
    with pytest.raises(bushu.BushuError, match="label_frame"):
        small.label_file(frame)
    with pytest.raises(bushu.BushuError, match="label_column"):
        small.evaluate(frame, "label")
    with pytest.raises(bushu.BushuError, match="`stars`: cannot read"):
        small.evaluate(frame, stars={1: "bad"})
    with pytest.raises(bushu.BushuError, match="Wrap it in a list"):
        small.encoder.encode("房间很干净")
