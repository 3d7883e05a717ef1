import pandas as pd
import pytest
from conftest import ROOT

import bushu
from bushu.classify.presets import CLASSIFIERS


def everyday(name):
    return pd.read_csv(ROOT / "benchmarks" / "everyday" / f"{name}.csv")


@pytest.mark.parametrize("lang", ["zh", "ja"])
def test_everyday_sentences(lang):
    name = f"{lang}-sentiment"
    classifier, suite = bushu.load(name), everyday(lang)
    assert classifier.labels == ["negative", "positive"]
    assert classifier.evaluate(suite.text, suite.label).accuracy >= 0.9
    neutral = classifier.predict(everyday("neutral").query("lang == @lang").text)
    assert sum("unsure" in each.flags for each in neutral) >= 0.7 * len(neutral)


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_the_hard_kinds_of_sentence(name):
    classifier = bushu.load(name)
    suite, has_neutral = everyday(f"{classifier.encoder.lang}-hard"), name.endswith("3way")
    assert classifier.labels == ["negative", *["neutral"] * has_neutral, "positive"]
    right = [
        "unsure" in each.flags if label not in classifier.labels else each.label == label
        for each, label in zip(classifier.predict(suite.text), suite.label, strict=True)
    ]
    assert sum(right) >= 0.9 * len(right)


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("zh-sentiment", ["很满意", "不满意"]),
        ("zh-sentiment", ["這家餐廳的服務很好", "這家餐廳的服務很差"]),
        ("ja-sentiment", ["美味しかったです", "美味しくなかったです"]),
    ],
)
def test_opposites_get_opposite_labels(name, texts):
    assert [each.label for each in bushu.load(name).predict(texts)] == ["positive", "negative"]


@pytest.mark.parametrize(
    ("name", "non_answers", "complaint"),
    [
        ("zh-sentiment", ["无", "没有", "此用户没有填写评价", "此用户没有评论"], "没有热水"),
        ("ja-sentiment", ["なし", "特になし"], "お湯が出なくて最悪"),
    ],
)
def test_no_answer_is_no_confident_complaint(name, non_answers, complaint):
    *blanks, real = bushu.load(name).predict([*non_answers, complaint])
    assert all("unsure" in each.flags for each in blanks)
    assert (real.label, real.flags) == ("negative", ())


@pytest.mark.parametrize(
    ("text", "raised"),
    [("这家店的服务态度很好", True), ("品質最高大満足", False), ("贴心の店です", False)],
)
def test_chinese_is_unfamiliar_to_the_japanese_model(text, raised):
    assert ("unfamiliar" in bushu.load("ja-sentiment").predict([text])[0].flags) == raised


@pytest.mark.parametrize(("name", "warned"), [("ja-sentiment", True), ("zh-sentiment", False)])
def test_evaluating_on_another_language_brings_a_warning(name, warned, sample, capsys):
    bushu.load(name).evaluate(sample.texts, sample.labels)
    assert ("may be in another language" in capsys.readouterr().err) == warned
