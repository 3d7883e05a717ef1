"""The compiled kernel against the NumPy reference, with every set of instructions at hand."""

import os
import threading
from dataclasses import replace

import numpy as np
import pytest
from conftest import AWKWARD, FORMAT_1, FORMAT_2, command
from hypothesis import example, given, settings
from hypothesis import strategies as st

import bushu
from bushu.classify.formats.weights import Weights
from bushu.classify.runtime.kernel_scorer import KernelScorer, compiled_kernel
from bushu.classify.runtime.loading import open_model
from bushu.classify.runtime.numpy_scorer import NumpyScorer
from bushu.classify.tasks import SingleLabel
from bushu.core.parallel import map_ahead
from bushu.datasets.text.ngrams import FIRST_ID, KINDS, NgramIndex
from bushu.datasets.text.normalise import ScriptFolding, normalise, packed_spellings

kernel = compiled_kernel()
pytestmark = pytest.mark.skipif(not kernel and not os.environ.get("CI"), reason="it is not built")
PIECES = [
    *AWKWARD[:-1],
    *"好差不 很…㍿ｶﾞ\u0301Σ\n",
    "@小明 ",
    "[赞]",
    "http://a.b",
    "&nbsp;",
    "房间",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.characters(exclude_categories=()), max_size=30)


def many_classes():
    """Random weights, in sizes that are no multiple of anything."""
    base, rng = open_model(FORMAT_2 / "default.npz"), np.random.default_rng(0)
    ngrams, ids = len(base.manifest.encoder.ngrams), base.manifest.encoder.id_count
    shapes = {
        "ngram_scores": (ngrams, 9), "ngram_bias": 9, "embeddings": (ids, 37),
        "count_kernel": (KINDS * 10, 37), "unit_kernel": (37, 5, 37), "unit_bias": (5, 37),
        "feature_kernel": (37, 11), "feature_bias": 11, "output_kernel": (22, 9), "output_bias": 9,
    }  # fmt: skip
    arrays = {name: rng.normal(0, 0.3, shape) for name, shape in shapes.items()}
    arrays |= {"counts": rng.poisson(0.5, (ngrams, 9)), "balance": rng.uniform(0.5, 2, 9)}
    arrays["counts"][:FIRST_ID] = arrays["ngram_scores"][:FIRST_ID] = 0
    manifest = replace(base.manifest, task=SingleLabel(tuple("abcdefghi")))
    return NumpyScorer(manifest, Weights.from_arrays(base.arrays() | arrays))


@pytest.fixture(
    scope="module",
    params=[
        FORMAT_1 / "default.npz", FORMAT_2 / "multi-label.npz", FORMAT_2 / "linear.npz",
        "zh-sentiment", many_classes,
    ],
    ids=["format 1", "multi-label", "linear", "bundled", "many classes"],
)  # fmt: skip
def scorers(request):
    model = request.param() if callable(request.param) else open_model(request.param)
    compiled = [KernelScorer(model.manifest, model.weights, None, n) for n in kernel.instructions()]
    assert all(each._model is not None for each in compiled)
    return NumpyScorer(model.manifest, model.weights), compiled


@settings(max_examples=25)
@given(st.lists(TEXTS.map("".join), min_size=1, max_size=4))
@example(["", " ", "好" * 10_001, "㍿" * 2501, "…" * 3400, "好 " * 4999])
@example([AWKWARD[-1][:length] for length in range(64, 150)])
def test_a_file_scores_the_same_with_and_without_it(scorers, texts):
    reference, compiled = scorers
    expected = reference.score_raw(texts)
    for each in compiled:
        found = each.score_raw(texts)
        np.testing.assert_allclose(found.probabilities, expected.probabilities, atol=1e-4)
        np.testing.assert_equal(found[1:], expected[1:])


def test_its_attribution_is_the_references(scorers, sample):
    reference, compiled = scorers
    # Repeats are left out: where two places tie for a maximum, rounding picks the winner.
    whole = "".join(dict.fromkeys(reference.manifest.encoder.normalise(["".join(sample.texts)])[0]))
    texts = ["", "差", "not bad, 𠮷", whole[:70], whole[:73], whole[:300]]
    rng = np.random.default_rng(0)
    directions = rng.normal(size=(len(texts), len(reference.manifest.labels))).astype("float32")
    expected = reference.character_weights(texts, directions)
    for each in compiled:
        close = np.isclose(each.character_weights(texts, directions), expected, 1e-3, 1e-3)
        assert close.mean() > 0.97


def test_every_spelling_holds_beside_any_other_character_that_it_spells():
    table = packed_spellings(ScriptFolding(), "")
    codes = [code for code in np.flatnonzero(table).tolist() if not 0x3400 < code < 0xA000]

    def spelt(code):
        return "".join(chr(int(table[code]) >> s & 0x1FFFFF) for s in (0, 21, 42)).rstrip("\0")

    for before in map(ord, "aかｶ=Ａ"):
        for start in range(0, len(codes), 1000):
            pairs = [each for code in codes[start : start + 1000] for each in (before, code)]
            expected = normalise("".join(map(chr, pairs)))
            assert " ".join("".join(map(spelt, pairs)).split()) == expected


def test_it_refuses_arrays_that_do_not_fit(npz_file):
    sizes, arrays = open_model(npz_file).kernel_arguments()
    best = kernel.instructions()[0]
    wrong = [{name: array.ravel()[:-1]} for name, array in arrays.items()]
    wrong += [
        {"rows": arrays["rows"] + 2},
        {"keys": np.append(arrays["keys"][1:], arrays["keys"][1])},
    ]
    for change in [*wrong, {"spellings": arrays["spellings"] | 0x1FFFFF}]:
        with pytest.raises(ValueError, match="does not fit"):
            kernel.load(best, sizes, arrays | change)
    for at in range(len(sizes)):
        with pytest.raises(ValueError, match="does not fit"):
            kernel.load(best, (*sizes[:at], -sizes[at], *sizes[at + 1 :]), arrays)


def test_hashes_that_crowd_together_are_left_to_numpy():
    model = open_model(FORMAT_2 / "linear.npz")
    count, inverse = len(model.manifest.encoder.ngrams.keys), pow(0x85EBCA6B, -1, 2**32)
    keys = np.sort(np.arange(count, dtype="u8") * inverse % 2**32).astype("u4")
    encoder = replace(model.manifest.encoder, ngrams=NgramIndex(keys))
    crowded = KernelScorer(replace(model.manifest, encoder=encoder), model.weights)
    assert crowded._model is None and bushu.Classifier(crowded).predict(["好"])[0].label


def test_other_threads_run_while_it_works(npz_file):
    scorer, steps, done = open_model(npz_file), [], threading.Event()
    texts = ("房间很干净" * 1000,) * 200

    def work():
        model = scorer._model
        steps.append("start")
        kernel.score(model, texts, True, b"", b"")
        steps.append("end")
        done.set()

    threading.Thread(target=work).start()
    while not done.wait(0.0005):
        steps.append("other")
    assert steps.index("end") - steps.index("start") > 5


def test_a_stream_keeps_its_order_and_is_read_only_a_little_ahead():
    taken = []
    items = (taken.append(number) or number for number in range(50))
    for number, square in enumerate(map_ahead(lambda x: x * x, items, threads=3)):
        assert square == number**2 and len(taken) <= number + 4


def test_a_file_comes_back_the_same_without_it(npz_file, sample, tmp_path):
    (tmp_path / "a.txt").write_text("\n".join(sample.texts * 20), "utf-8")
    compiled, plain = (
        command("predict", npz_file, tmp_path / "a.txt", without=hidden).stdout.splitlines()[1:]
        for hidden in ([], ["bushu.classify.runtime._kernel"])
    )
    assert len(compiled) == 4800
    assert [line.rsplit(",", 2)[0] for line in compiled] == [x.rsplit(",", 2)[0] for x in plain]


def test_a_model_is_whole_after_the_kernel_has_taken_its_arrays():
    scorer = open_model("zh-sentiment")
    before = scorer.arrays()
    scorer.score_raw(["很好𠮷"])
    assert "weights" not in vars(scorer)
    np.testing.assert_equal(scorer.arrays(), before)
