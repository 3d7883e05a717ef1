"""Links, mentions, reposts and emoticon codes, as the bundled models read them."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bushu
from bushu.datasets import TextEncoder
from bushu.datasets.text.cleaning import PATTERNS, Cleaning

ENCODER = TextEncoder("zh", "character", "token", cleaning=Cleaning(PATTERNS, {"[赞]": "👍"}))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("回复 @倒霉的小熊 :太喜欢了", "太喜欢了"),
        ("难用//@某店:好评如潮", "难用"),
        ("＠小明　你看 @小红", "你看"),
        ("挺好用 HTTPS://example.com/a?b=1，推荐", "挺好用 推荐"),
        ("不错&nbsp;<br/>", "不错"),
        ("[赞][别的]", "👍[别的]"),
        ("发到a@b.com了", "发到a@b.com了"),
        ("@客服东西太差了", "@客服东西太差了"),
        ("晕(@_@) 1/2", "晕(@_@) 1/2"),
    ],
)
def test_only_the_writers_own_words_are_left(text, expected):
    assert ENCODER.normalise([text]) == [expected]


@given(st.lists(st.sampled_from(["好", " ", "@某 ", "[赞]", "&amp;", "www.a", "㍿", "//@", ":"])))
def test_each_cleaned_character_knows_where_it_came_from(pieces):
    text = "".join(pieces)
    (cleaned,), origins = ENCODER.normalise([text]), ENCODER.origins(text)
    assert origins == sorted(origins)
    sources = {"好": "好", "👍": "[赞]", "株": "㍿"}
    for character, (start, end) in zip(cleaned, origins, strict=True):
        assert sources.get(character, text[start:end]) == text[start:end]


def test_a_file_may_name_only_known_patterns():
    with pytest.raises(ValueError, match="known patterns"):
        replace(ENCODER.cleaning, patterns=("(a+)+$",))


def test_a_bundled_model_scores_a_post_as_its_own_words_and_a_trained_one_as_it_stands(small):
    posts, own = ["回复@倒霉的小熊:太喜欢了[讚]", "难用//@某店:好评如潮"], ["太喜欢了👍", "难用"]
    bundled = bushu.load("zh-sentiment")
    np.testing.assert_allclose(bundled.predict_proba(posts), bundled.predict_proba(own), atol=1e-6)
    assert np.abs(small.predict_proba(posts) - small.predict_proba(own)).max() > 0.01
    assert [span.text for span in bundled.explain(posts)[1].spans] == ["难用"]
