"""`bushu.suggest`, on model-written texts whose right choices are plain."""

import random

import numpy as np
import pandas as pd
import pytest
from conftest import AWKWARD, python

import bushu
from bushu.classify.suggestions import choosing

THEMES = {
    "zh": {
        "food": ["这碗牛肉面的汤太咸", "米饭夹生菜也凉了", "烤鱼又辣又香很好吃"],
        "delivery": ["快递三天还没有发货", "骑手送餐迟到半小时", "物流配送速度特别慢"],
        "room": ["酒店房间的床单很脏", "卫生间马桶一直漏水", "客房空调半夜不制冷"],
    },
    "en": {
        "food": ["the soup was salty", "salty soup and cold rice", "the rice was cold"],
        "delivery": ["parcel came late", "courier lost my parcel", "late courier again"],
        "room": ["dirty sheets on bed", "hotel bed squeaked", "dirty hotel shower"],
    },
}


def themed(lang, rows=40):
    """Distinct texts, theme after theme, and the theme of each."""
    draw = random.Random(0)
    pairs = [
        (f"{draw.choice(texts)}, {draw.choice(texts)} {draw.randrange(10**6)}", theme)
        for theme, texts in THEMES[lang].items()
        for _ in range(rows)
    ]
    return map(list, zip(*pairs, strict=True))


@pytest.mark.parametrize("lang", THEMES)
def test_with_no_labels_the_first_rows_are_of_every_kind(lang):
    texts, themes = themed(lang)
    assert {themes[at] for at in bushu.suggest(texts, count=3)} == set(THEMES[lang])


@pytest.mark.parametrize("lang", THEMES)
def test_with_labels_it_asks_about_the_texts_that_could_go_either_way(lang):
    texts, themes = themed(lang)
    labels = [theme if at % 2 else None for at, theme in enumerate(themes)]
    food, delivery, _ = THEMES[lang].values()
    mixed = [f"{one}, {other}" for one, other in zip(food, delivery, strict=True)]
    chosen = bushu.suggest(texts + mixed, labels + [None] * 3, count=2)
    assert set(chosen) < {120, 121, 122}


@pytest.mark.parametrize("multi_label", [False, True])
def test_a_rare_category_is_sought_out_by_its_example_or_its_name(multi_label):
    texts, themes = themed("zh", 100)
    labels = [theme if at % 5 == 0 else None for at, theme in enumerate(themes)]
    rare = ["发票一直没有开给我", "要了三次发票都不开", "发票抬头开错了"]
    by_name = bushu.suggest(
        texts + rare, labels + [None] * 3, 4, multi_label=multi_label, categories=["发票"]
    )
    by_example = bushu.suggest(texts + rare, labels + ["x", None, None], 4, multi_label=multi_label)
    assert max(by_name) >= 300 and max(by_example) > 300


def test_a_rare_name_is_found_beyond_the_sample_of_a_large_pool(monkeypatch):
    monkeypatch.setattr(choosing, "_MOST_CANDIDATES", 1_000)
    texts = [f"第{at}单的味道还不错" for at in range(20_000)] + ["发票还没开"]
    assert 20_000 in bushu.suggest(texts, count=4, categories=["发票"])


def test_no_text_is_blank_labelled_or_a_repeat_in_any_spelling():
    texts = [
        "房间很干净",
        "房間很乾淨",
        "",
        "\u3000",
        None,
        "太贵了",
        "太贵了 ",
        "ＷｉＦｉ慢",
        "wifi慢",
    ]
    chosen = bushu.suggest(texts, ["好", *[None] * 8])
    assert sorted(texts[at].strip()[-1] for at in chosen) == ["了", "慢"]


def test_labels_come_in_any_form_that_train_takes():
    texts, themes = themed("zh")
    plain = [theme if at % 2 else None for at, theme in enumerate(themes)]
    expected = bushu.suggest(texts, plain)
    index = range(500, 380, -1)
    respelt = [np.nan if label is None else f" {label.upper()}" for label in plain]
    assert bushu.suggest(pd.Series(texts, index), pd.Series(respelt, index)) == expected
    lists = bushu.suggest(texts, [label and [label] for label in plain])
    assert lists == bushu.suggest(texts, plain, multi_label=True)
    assert all(type(at) is int and at % 2 == 0 for at in expected + lists)


def test_an_empty_list_is_a_label_and_none_is_not():
    assert bushu.suggest(["很好", "很差", "一般"], [[], None, "none"]) == [1]


def test_the_count_is_met_or_the_texts_run_out():
    texts, themes = themed("en", 150)
    assert len(set(bushu.suggest(texts, count=300))) == 300
    assert bushu.suggest(texts, count=0) == bushu.suggest(texts, themes) == bushu.suggest([]) == []
    assert sorted(bushu.suggest(AWKWARD)) == list(range(len(AWKWARD)))
    assert bushu.suggest(["好"]) == [0]
    assert len(bushu.suggest(texts, ["same"] * 60 + [None] * 390)) == 20


def test_of_very_many_labels_a_sample_is_used(monkeypatch):
    monkeypatch.setattr(choosing, "_MOST_LABELLED", 50)
    texts, themes = themed("en")
    assert sorted(bushu.suggest(texts, [None, None, *themes[2:]])) == [0, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["好", "差"], ["a"]), "Got 2 texts and 1 label"),
        (("好",), "one string"),
        ((["好"], "a"), "one string"),
        ((["好"], None, -1), "`count` is a whole number"),
        ((["好"], None, 2.5), "`count` is a whole number"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(bushu.BushuError, match=message):
        bushu.suggest(*arguments)


@pytest.mark.slow
def test_without_the_extra_it_names_it():
    run = python("import bushu; bushu.suggest(['好'])", without=["scipy"])
    assert 'pip install ".[studio]"' in run.stderr
