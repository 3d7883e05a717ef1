"""The bundled backbones, the linear model, and what a fine-tuned model keeps."""

from pathlib import Path

import numpy as np
import pytest
from conftest import AWKWARD, command, sample_path, topic_rows
from scipy import sparse

import bushu
from bushu.classify.presets import CLASSIFIERS, preset_path
from bushu.classify.presets.backbone import open_backbone
from bushu.classify.training.block_scales import scaled_blocks
from bushu.datasets.text.ngrams import NgramIndex, frequent_ngrams
from bushu.lexicon import BACKBONES, backbone_path
from bushu.lexicon.features import lexicon_blocks, presence_matrix
from bushu.lexicon.vectors import Block, Lexicon, word_splitter

# No word of a test text is in a training text.
FIELDS = {
    "zh": (
        {
            "sport": "足球 篮球 冠军 教练",
            "money": "股票 银行 基金 利率",
            "food": "米饭 饺子 牛肉 蔬菜",
        },
        {"sport": "奥运会 联赛", "money": "贷款 证券", "food": "面条 豆腐"},
    ),
    "ja": (
        {
            "sport": "野球 試合 選手 監督",
            "money": "株価 銀行 投資 金利",
            "food": "寿司 牛肉 味噌 豆腐",
        },
        {"sport": "サッカー 優勝", "money": "為替 債券", "food": "ラーメン 餃子"},
    ),
}


def rows(words):
    pairs = [(word, label) for label, listed in words.items() for word in listed.split()]
    return tuple(map(list, zip(*pairs, strict=True)))


def linear(*arguments, **options):
    return bushu.train(*arguments, model="linear", verbose=False, **options)


def test_sizes():
    assert all(backbone_path(lang).stat().st_size <= 8e6 for lang in BACKBONES)
    assert all(preset_path(name).stat().st_size <= 2e6 for name in CLASSIFIERS)
    assert sum(path.stat().st_size for path in Path(bushu.__file__).parent.rglob("*.npz")) < 30e6


@pytest.mark.parametrize("lang", BACKBONES)
def test_words_that_training_never_showed_are_known_and_survive_export(lang, tmp_path):
    training, test = map(rows, FIELDS[lang])
    linear(*training, lang=lang, output=tmp_path / "m.npz")
    assert bushu.load(tmp_path / "m.npz").evaluate(*test, verbose=False).accuracy == 1
    assert linear(*training, lang=lang, backbone="none").evaluate(*test).accuracy < 0.7


def test_english_takes_no_backbone():
    scores = [linear(sample_path("en"), backbone=b).predict_proba(AWKWARD) for b in ("auto", None)]
    np.testing.assert_array_equal(*scores)


def test_a_head_folded_into_the_lexicon_gives_the_same_logits(sample):
    lexicon, rng = open_backbone("zh").lexicon, np.random.default_rng(0)
    presence = presence_matrix(lexicon.index, sample.texts[:30])
    targets = np.eye(2, dtype="float32")[rng.integers(0, 2, 30)]
    blocks = lexicon_blocks(lexicon, sample.texts[:30])
    features = scaled_blocks(blocks, presence, targets, np.arange(30))
    kernel = rng.normal(size=(features.values.shape[1], 3)).astype("float32")
    scores, bias = features.folded(lexicon, kernel)
    np.testing.assert_allclose(presence @ scores + bias, features.values @ kernel, atol=1e-3)


def test_the_block_that_tells_the_labels_outweighs_one_that_does_not():
    rng = np.random.default_rng(0)
    useful, noise = rng.normal(size=(2, 200, 8))
    targets = np.eye(2, dtype="float32")[(useful[:, 0] > 0).astype(int)]
    features = scaled_blocks(
        [noise, useful], sparse.eye_array(200, format="csr"), targets, np.arange(200)
    )
    assert features.scales[8] > 4 * features.scales[0]


def test_a_lexicon_keeps_its_vectors_in_four_bits():
    index, rng = NgramIndex(frequent_ngrams(["房间很干净"])[0]), np.random.default_rng(0)
    ids = np.arange(2, len(index), 2)
    vectors = rng.normal(size=(len(ids), 32)) * rng.uniform(0.01, 3, (len(ids), 1))
    lexicon = Lexicon(index, {"a": Block.quantised(ids, vectors)}, np.ones(len(index), "float32"))
    block = Lexicon.from_arrays(lexicon.to_arrays()).blocks["a"]
    assert block.ids.tolist() == ids.tolist()
    errors = np.linalg.norm(block.vectors() - vectors, axis=1) / np.linalg.norm(vectors, axis=1)
    assert errors.max() < 0.27


@pytest.mark.parametrize(
    ("lang", "words"),
    [
        ("zh", "等 了 两个 小时 , wifi 也 断 了"),
        ("ja", "ありがとう ございました 。 スマホケース が 最悪"),
        ("en", "好 的 ! ok"),
    ],
)
def test_word_bounds(lang, words):
    assert word_splitter(lang).split(words.replace(" ", "")) == words.split()


def test_the_linear_model_needs_no_framework_and_exports_in_one_step(tmp_path):
    arguments = ("train", sample_path("ja"), "--model", "linear", "-o", tmp_path / "m.npz")
    run = command(*arguments, without=("keras", "tensorflow", "jax", "torch"))
    assert run.returncode == 0, run.stderr
    assert (tmp_path / "m.npz").stat().st_size <= 1_000_000
    assert bushu.load(tmp_path / "m.npz").predict(["最悪でした"])[0].label == "negative"


def test_the_linear_model_takes_several_labels():
    texts, lists = topic_rows()
    classifier = linear(texts[:200], lists[:200], multi_label=True)
    assert classifier.evaluate(texts[200:], lists[200:]).macro_f1 > 0.8


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"backbone": "ko"}, "ko is not a backbone"),
        ({"backbone": "ja"}, "reads ja, and these texts look like zh"),
        ({"backbone": "zh", "model": "radical"}, "takes no backbone"),
    ],
)
def test_a_backbone_that_does_not_fit_is_refused(sample, options, message):
    with pytest.raises(bushu.BushuError, match=message):
        bushu.train(sample.texts, sample.labels, verbose=False, **options)


@pytest.mark.backend
def test_a_backbone_in_keras_gives_its_lexicons_vectors_and_takes_a_head(tmp_path):
    import keras

    backbone, lexicon = bushu.load_backbone("ja"), open_backbone("ja").lexicon
    texts, encoder = ["部屋が汚い、汚い", "最高"], backbone.encoder
    expected = np.hstack(lexicon_blocks(lexicon, texts))
    vectors = backbone.predict_on_batch(encoder.encode(texts))
    np.testing.assert_allclose(vectors[:, : expected.shape[1]], expected, atol=1e-4)

    model = keras.Model(backbone.input, keras.layers.Dense(2, "softmax")(backbone.output))
    model.compile(keras.optimizers.Adam(0.05), "sparse_categorical_crossentropy")
    model.fit(encoder.dataset(texts, [0, 1]), epochs=5, verbose=0)
    bushu.Classifier.from_keras(model, encoder, ["bad", "good"]).save(tmp_path / "m.keras")
    assert [each.label for each in bushu.load(tmp_path / "m.keras").predict(texts)] == [
        "bad",
        "good",
    ]


@pytest.mark.slow
def test_a_class_is_added_and_another_dropped_and_the_rest_keep_their_knowledge(sample, capsys):
    """These few rows alone could not teach the sample's reviews."""
    texts = [
        "棒",
        "喜欢",
        "赞",
        "爽",
        "糟糕",
        "讨厌",
        "恶心",
        "坑人",
        "周三",
        "二楼",
        "蓝色",
        "型号",
    ]
    labels = np.repeat(["好评", "差评", "其他"], 4)
    added = bushu.train(texts, labels, start_from="zh-sentiment", backbone="none", epochs=1)
    assert "positive as 好评, negative as 差评." in capsys.readouterr().err
    dropped = bushu.train(
        texts[:8], labels[:8], start_from="zh-sentiment-3way", backbone="none", epochs=1
    )
    is_positive = np.array(sample.labels) == "positive"
    for classifier in (added, dropped):
        good, bad = classifier.predict_proba(sample.texts).T[-2:]
        assert np.mean((good > bad) == is_positive) > 0.9


def test_another_languages_backbone_leaves_the_model_in_its_own(sample):
    classifier = bushu.train(
        sample.texts, sample.labels, model="linear", backbone="ja", lang="zh", verbose=False
    )
    simplified, traditional = classifier.predict_proba(["这家餐厅很难吃", "這家餐廳很難吃"])
    assert classifier.encoder.lang == "zh" and (simplified == traditional).all()
