"""A classifier from its categories' names."""

import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
from conftest import command
from typer.testing import CliRunner

import bushu
from bushu.classify.training.names import corpus, learn_from_names
from bushu.classify.training.names.reading import read_categories, read_partly_labelled
from bushu.cli import app
from bushu.core.messages import ignore
from bushu.tables import ReadOptions

# Most of these words have no character of their category's name.
WORDS = {
    "物流/配送": ["快递", "发货", "包裹", "物流"],
    "价格": ["价钱", "折扣", "优惠", "价格"],
    "餐饮": ["米饭", "面条", "早餐", "菜品"],
}
FRAMES = [
    "请问{}怎么样",
    "这个{}不行啊",
    "{}还可以吧",
    "想了解一下{}",
    "你们家的{}呢",
    "说说{}的事",
]
ROWS = [(f.format(word), name) for name in WORDS for word, f in product(WORDS[name], FRAMES)]
TEXTS, LABELS = map(list, zip(*ROWS, strict=True))
STRAYS = [frame.format(word) for word in ("足球", "钢琴") for frame in FRAMES]


def train(*data, **options):
    events = []
    options = {"categories": list(WORDS), "verbose": False, "on_event": events.append} | options
    classifier = bushu.train(*data, **options)
    return classifier, " ".join(str(event) for event in events if event.kind != "progress")


@pytest.fixture(scope="module")
def from_names(tmp_path_factory):
    report = tmp_path_factory.mktemp("names") / "report.html"
    texts = [*TEXTS, *STRAYS, "<b>快递</b>", ""]
    return *train(texts, report=report, ui_lang="en"), report.read_text("utf-8")


def test_names_alone_sort_texts_that_do_not_hold_them(from_names):
    classifier = from_names[0]
    assert classifier.labels == list(WORDS)
    assert classifier.evaluate(TEXTS, LABELS, verbose=False).accuracy > 0.9
    new = [
        "顺丰快递到了吗",
        "运输",
        "邮寄",
        "送货",
        "能打折吗",
        "售价",
        "便宜",
        "涨价",
        "饺子",
        "火锅",
        "晚饭",
        "烤鸭",
    ]
    assert classifier.evaluate(new, np.repeat(list(WORDS), 4), verbose=False).accuracy >= 0.75


def test_a_text_of_no_category_gets_a_low_confidence(from_names):
    own, strays = (from_names[0].predict_proba(texts).max(axis=1) for texts in (TEXTS, STRAYS))
    assert (own[:, None] > strays).mean() > 0.85


def test_half_of_a_name_is_too_little_where_the_examples_hold_all_of_it():
    def texts(*words):
        return [frame.format(word) for word in words for frame in FRAMES]

    postage, related = texts("退货运费", "退货的运费"), texts("退货地址", "退货时间")
    meals = texts(*WORDS["餐饮"])
    categories = {"退货运费": postage[:3], "餐饮": meals[::7]}
    classifier, _ = train([*postage, *meals, *related], categories=categories)
    *kept, strays = (classifier.predict_proba(t).max(axis=1) for t in (postage, meals, related))
    assert min((own[:, None] > strays).mean() for own in kept) > 0.92


def test_an_unchecked_model_says_so_and_gives_no_accuracy(from_names):
    classifier, said, page = from_names
    assert not classifier.checked
    assert "has not been checked against labels" in said and "%" not in said
    assert "has not been checked against labels" in page and "times in 100" not in page
    assert "物流/配送" in page and "<b>快递" not in page


def test_the_command_says_that_a_model_is_unchecked_when_it_labels(from_names, tmp_path):
    from_names[0].export(tmp_path / "m.npz")
    said = [
        CliRunner().invoke(app, ["predict", model, "--text", "快递"]).stderr
        for model in (str(tmp_path / "m.npz"), "zh-sentiment")
    ]
    assert ["has not been checked" in each for each in said] == [True, False]


@pytest.mark.slow
def test_it_is_an_ordinary_model(from_names, tmp_path):
    from_names[0].export(tmp_path / "m.npz")
    loaded = bushu.load(tmp_path / "m.npz")
    assert not loaded.checked and "快递" in str(loaded.explain(["这个快递不行啊"])[0])
    tuned = bushu.train(TEXTS, LABELS, start_from=tmp_path / "m.npz", verbose=False)
    assert tuned.checked and tuned.predict(["包裹"])[0].label == "物流/配送"


def test_examples_teach_a_name_that_says_nothing():
    examples = {f"T{n}": [f"{word}呢" for word in own[:2]] for n, own in enumerate(WORDS.values())}
    classifier, _ = train(TEXTS, categories=examples)
    truth = [f"T{list(WORDS).index(label)}" for label in LABELS]
    assert classifier.evaluate(TEXTS, truth, verbose=False).accuracy > 0.7


def test_some_labels_check_the_model(tmp_path):
    labels = [label if at % 2 else None for at, label in enumerate(LABELS)]
    classifier, said = train(TEXTS, labels, report=tmp_path / "r.html", ui_lang="en")
    assert classifier.checked and "On 36 validation rows" in said
    assert "times in 100" in (tmp_path / "r.html").read_text("utf-8")


def test_the_check_does_not_see_the_labels_that_it_scores():
    shuffled = np.random.default_rng(0).permutation(LABELS).tolist()
    _, said = train(TEXTS, [label if at % 3 else "" for at, label in enumerate(shuffled)])
    assert float(said.split("accuracy ")[1].split("%")[0]) < 55


def test_with_many_labels_a_category_that_has_none_is_still_learnt(monkeypatch):
    monkeypatch.setattr(corpus, "MAX_LABELLED", 30)
    classifier, said = train(TEXTS, [label if label != "餐饮" else "" for label in LABELS])
    assert "enough labels for ordinary training" in said and "leaves out '餐饮'" in said
    assert classifier.evaluate(TEXTS, LABELS, verbose=False).classes["餐饮"].recall > 0.5


def test_labels_may_be_ids_and_a_text_may_have_several():
    names = dict(zip("789", WORDS, strict=True))
    texts = [*TEXTS, *STRAYS * 2, *(f"第{number}次来了" for number in range(200))]
    scorer = learn_from_names(texts, {0: ["7"], 72: []}, names, multi_label=True)
    predictions = bushu.Classifier(scorer).predict(["物流和价格", "第3次来了"])
    assert [each.labels for each in predictions] == [("7", "8"), ()]


@pytest.mark.parametrize(
    "texts", [["快递"], ["快递", "快递"], ["!!!", "😋"], ["late parcel", "too dear"]]
)
def test_hardly_any_text_still_gives_probabilities(texts):
    scorer = learn_from_names(texts, {}, {"a": "物流", "b": "?"})
    assert np.isfinite(bushu.Classifier(scorer).predict_proba(texts)).all()


@pytest.mark.parametrize(
    "content",
    [
        'category,example\n"退货, 退款",想退\n1.0,\n"退货, 退款",不要了\n',
        "意图清单\n\n示例;类别\n想退;退货, 退款\n不要了;\n;1.0\n",
        '"退货, 退款",想退,不要了\n1.0\n',
        '```\ncategory,example\n"退货, 退款",想退\n,不要了\n1.0,\n```\n',
        '问题类型,例句1,例句2\n"退货, 退款",想退,不要了\n1.0,,\n',
        'Intent,Example 1,Example 2,owner\n"退货, 退款",想退,不要了,小王\n 1.0 ,,,小李\n',
    ],
)
def test_a_table_of_categories_as_people_type_it(content, tmp_path):
    (tmp_path / "names.csv").write_text(content, "utf-8-sig")
    found = read_categories(tmp_path / "names.csv", False, ignore)
    assert {name: list(own) for name, own in found.items()} == {
        "退货, 退款": ["想退", "不要了"],
        "1.0": [],
    }


def test_categories_from_a_frame_or_json_lines(tmp_path):
    frame = pd.DataFrame({"example": ["想退", None], "category": ["退货", "价格"]})
    frame.to_json(tmp_path / "names.jsonl", orient="records", lines=True)
    for given in (frame, tmp_path / "names.jsonl"):
        found = read_categories(given, False, ignore)
        assert {name: list(own) for name, own in found.items()} == {"退货": ["想退"], "价格": []}


def test_only_a_column_of_the_categories_is_the_label():
    def labels(**columns):
        frame, said = pd.DataFrame({"text": TEXTS[:4], **columns}), []
        found = read_partly_labelled(
            frame, None, ReadOptions(), ["VIP", "价格"], False, said.append
        )
        return found.labels, " ".join(map(str, said))

    assert labels(shop=["a", "b"] * 2, stars=[1, 5] * 2, prediction=["价格"] * 4)[0] == {}
    found, said = labels(shop=["a", "b"] * 2, 我的判断=["vip ", "", "价格", "价钱"])
    assert found == {0: ["VIP"], 2: ["价格"]} and "none of the categories: '价钱'" in said


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"categories": ["价格", "价格 "]}, "has 1 categories"),
        ({"categories": {"": "想退", "价格": []}}, "row 1: a category needs a name"),
        ({"categories": ["a,b", "c"], "multi_label": True}, "Rename it"),
        ({"start_from": "zh-sentiment"}, "does not go with"),
        ({"model": "fasttext"}, "cannot learn from names"),
        ({"report": "report.xlsx"}, r"\.html"),
    ],
)
def test_what_cannot_be_done_is_refused(options, message):
    with pytest.raises(bushu.BushuError, match=message):
        train(TEXTS, **options)


@pytest.mark.slow
def test_the_command_needs_no_tensorflow(tmp_path):
    pd.DataFrame({"text": TEXTS}).to_csv(tmp_path / "texts.csv", index=False)
    (tmp_path / "names.txt").write_text("\n".join(WORDS), "utf-8")
    arguments = ["train", "texts.csv", "--categories", "names.txt", "-o", "m.npz"]
    run = command(*arguments, without=["tensorflow", "keras"], cwd=tmp_path)
    assert run.returncode == 0, run.stderr
    with np.load(tmp_path / "m.npz") as file:
        assert json.loads(file["manifest"].tobytes())["task"]["labels"] == list(WORDS)


@pytest.mark.slow
def test_the_default_model_learns_from_names_too():
    classifier, said = train(TEXTS, model="radical-region", epochs=1)
    assert not classifier.checked and "%" not in said
    assert classifier.evaluate(TEXTS, LABELS, verbose=False).accuracy > 0.85


@pytest.mark.parametrize("multi_label", [False, True])
@pytest.mark.parametrize("unlabelled", [0, 48])
def test_many_labels_that_are_all_of_one_category(multi_label, unlabelled):
    labelled = [f"{text}{number}" for text in TEXTS[:24] for number in range(2)]
    texts, labels = labelled + TEXTS[24:][:unlabelled], {at: ["a"] for at in range(48)}
    scorer = learn_from_names(texts, labels, {"a": "物流", "b": "价格"}, multi_label=multi_label)
    scores = bushu.Classifier(scorer).predict_proba(["快递呢", "价格呢"])
    assert scores[0, 0] > scores[0, 1] and scores[1, 1] > scores[0, 1]
