import numpy as np
import pytest
from conftest import AWKWARD

from bushu.datasets.text.encoder import TextEncoder
from bushu.datasets.text.ngrams import frequent_ngrams
from bushu.datasets.text.pipeline import Pipeline
from bushu.datasets.text.radicals import bundled_table


@pytest.mark.parametrize(
    ("tokens", "layout"),
    [("word", "radicals"), ("word", "characters"), ("word", "token"), ("character", "components")],
)
def test_the_graph_gives_each_row_once_with_the_ids_that_numpy_gives(tokens, layout):
    encoder = TextEncoder("zh", tokens, layout, radicals=bundled_table())
    texts = encoder.normalise(AWKWARD)
    segmented = [encoder.segment(text) for text in texts]
    encoder, ngram_ids = encoder.with_vocabulary(segmented[::2]), None
    if layout == "components":
        encoder = encoder.with_ngrams(frequent_ngrams(texts[::2])[0])
        ngram_ids = encoder.ngrams.signed_ids_of(texts)
    rows, met = np.arange(len(texts)), []
    batches = Pipeline(encoder, segmented, ngram_ids).batches(rows, rows, 3, seed=0)
    for inputs, chosen, weights in batches.as_numpy_iterator():
        expected = encoder.inputs([segmented[row] for row in chosen], inputs["tokens"].shape[1])
        np.testing.assert_equal(inputs, expected)
        met += chosen[weights > 0].tolist()
    assert sorted(met) == rows.tolist()


def test_a_long_text_loses_its_middle():
    encoder = TextEncoder("en", "character", "token", tuple("abcdef"))
    rows = np.arange(20)
    batches = Pipeline(encoder, ["abcdef"] * 20, max_length=4).batches(rows, rows, 20, seed=0)
    inputs, _, _ = next(iter(batches))
    assert inputs["tokens"][0].numpy().tolist() == [2, 3, 6, 7, 0, 0, 0, 0]


def test_the_seed_alone_settles_the_order_and_each_pass_has_its_own():
    pipeline = Pipeline(TextEncoder("en", "character", "token", ("a",)), ["a"] * 20)
    rows = np.arange(20)

    def order(batches):
        return [chosen.tolist() for _, chosen, _ in batches.as_numpy_iterator()]

    batches = pipeline.batches(rows, rows, 20, seed=0, passes=2)
    first, second = order(batches)
    assert first != second and sorted(first) == sorted(second) == rows.tolist()
    assert order(batches) == [first, second]
    assert order(pipeline.batches(rows, rows, 20, seed=1, passes=2)) != [first, second]
