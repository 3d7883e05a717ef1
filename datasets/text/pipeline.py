"""The `tf.data` graph from segmented text to batches of ids. It feeds every Keras backend."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from bushu.core.errors import BushuError
from bushu.datasets.text.ngrams import KINDS, UNKNOWN
from bushu.datasets.text.normalise import code_points
from bushu.datasets.text.padding import padded_sizes

# Normalising removes control characters, so no token holds this one.
_SEPARATOR = "\x1f"


class Encoder(Protocol):
    """What the graph needs of a `TextEncoder`."""

    @property
    def layout(self) -> str: ...
    @property
    def symbol_ids(self) -> dict[str, int]: ...
    @property
    def token_shape(self) -> tuple[int, ...]: ...
    @property
    def character_width(self) -> int: ...
    def character_ids(self, codes: NDArray[np.integer]) -> NDArray[np.int32]: ...


def dataset_of(
    encoder: Encoder,
    segmented: Sequence[Sequence[str]],
    ngram_ids: NDArray[np.int32] | None,
    targets: Any,
    batch_size: int,
    seed: int,
) -> tf.data.Dataset:
    """The dataset that `TextEncoder.dataset` describes."""
    if not segmented or batch_size < 1:
        raise BushuError("A dataset needs at least one text, and a batch size of at least 1.")
    pipeline = Pipeline(encoder, segmented, ngram_ids, few_shapes=True)
    if targets is None:
        return pipeline.in_order(batch_size)
    numbers = np.asarray(targets)
    if numbers.dtype.kind not in "biuf" or numbers.shape[:1] != (len(segmented),):
        raise BushuError(
            "The targets are numbers, such as class ids, with a row for each of the "
            "{count:,} texts.",
            count=len(segmented),
        )
    numbers = numbers.astype(np.float32 if numbers.dtype.kind == "f" else np.int32)
    return pipeline.shuffled(numbers, batch_size, seed)


class Pipeline:
    """Holds a corpus as strings, and looks up the ids of one batch at a time.

    Args:
        encoder: Gives the look-up tables.
        segmented: Each text's tokens.
        ngram_ids: For a model that reads n-grams, `signed_ids_of` the same texts.
        max_length: Longer texts lose their middle, which bounds the cost of a batch.
        few_shapes: Pad more and to fewer sizes, for a backend that compiles once a shape.
    """

    def __init__(
        self,
        encoder: Encoder,
        segmented: Sequence[Sequence[str]],
        ngram_ids: NDArray[np.int32] | None = None,
        max_length: int | None = None,
        few_shapes: bool = False,
    ) -> None:
        self._encoder = encoder
        self._texts = tf.constant([_SEPARATOR.join(tokens) for tokens in segmented])
        lengths = np.array([len(tokens) for tokens in segmented])
        self._lengths = tf.constant(lengths, tf.int64)
        self._max_length = max_length or int(lengths.max())
        self._sizes = padded_sizes(few_shapes)
        self._buckets = np.searchsorted(self._sizes, np.minimum(lengths, self._max_length))
        self._starts = tf.constant(np.cumsum(lengths) - lengths + 1)
        self._ngram_ids = None
        if ngram_ids is not None:
            self._ngram_ids = tf.concat([tf.zeros((1, KINDS), tf.int32), ngram_ids], axis=0)
        if encoder.layout == "token":
            self._ids = _table(["", *encoder.symbol_ids], [0, *encoder.symbol_ids.values()])
        else:
            alphabet = {character for tokens in segmented for character in "".join(tokens)}
            codes = code_points("".join(sorted(alphabet)))
            self._rows = _table([0, *codes.tolist()], list(range(len(codes) + 1)))
            self._character_ids = tf.pad(encoder.character_ids(codes), [(1, 0), (0, 0)])

    def batch_count(self, rows: NDArray[np.integer], batch_size: int) -> int:
        return int(np.ceil(np.bincount(self._buckets[rows]) / batch_size).sum())

    def in_order(self, batch_size: int) -> tf.data.Dataset:
        """Every text's inputs, in the order given."""
        rows = tf.data.Dataset.range(len(self._buckets)).batch(batch_size)
        return _prefetched(rows.map(self._padded_inputs))

    def shuffled(self, targets: NDArray, batch_size: int, seed: int) -> tf.data.Dataset:
        """`(inputs, targets)` in batches of like length, in a new order each time it is read."""
        rows, all_targets = np.arange(len(self._buckets)), tf.constant(targets)
        batches = self._bucketed(rows, batch_size, seed, passes=1, reshuffle=True)
        return _prefetched(
            batches.map(lambda rows, _: (self._padded_inputs(rows), tf.gather(all_targets, rows)))
        )

    def batches(
        self,
        rows: NDArray[np.integer],
        targets: NDArray,
        batch_size: int,
        seed: int,
        passes: int = 1,
        distinct_words: bool = False,
    ) -> tf.data.Dataset:
        """Shuffled `(inputs, targets, weights)` for `rows`, in batches of like length.

        It goes over the rows `passes` times. The seed alone settles the order, however often
        the dataset is read: Keras peeks at it, and prefetching runs on for an unknown while.

        Every batch is filled to `batch_size` with repeats of weight zero. With
        `distinct_words`, the inputs are each word's ids once (`words`, whose first is the
        padding) and which of them stands at each place (`positions`).
        """
        all_targets = tf.constant(targets)

        def look_up(chosen: tf.Tensor, _: tf.Tensor) -> tuple[Any, tf.Tensor, tf.Tensor]:
            slots = tf.range(batch_size)
            weights = tf.cast(slots < tf.size(chosen), tf.float32)
            chosen = tf.ensure_shape(tf.gather(chosen, slots % tf.size(chosen)), [batch_size])
            inputs = self._padded_inputs(chosen, distinct_words)
            return inputs, tf.gather(all_targets, chosen), weights

        batches = self._bucketed(rows, batch_size, seed, passes, reshuffle=False)
        return _prefetched(batches.map(look_up))

    def _bucketed(
        self, rows: NDArray[np.integer], batch_size: int, seed: int, passes: int, reshuffle: bool
    ) -> tf.data.Dataset:
        """Batches of row numbers, each from one bucket of lengths."""
        count = self.batch_count(rows, batch_size) * passes
        groups = self._buckets[rows] + len(self._sizes) * np.arange(passes)[:, None]
        return (
            tf.data.Dataset.from_tensor_slices((np.tile(rows, passes), groups.ravel()))
            .shuffle(groups.size, seed, reshuffle_each_iteration=reshuffle)
            .group_by_window(
                lambda _, group: group,
                lambda _, window: window.batch(batch_size),
                window_size=batch_size,
            )
            # Or the part-filled batches of every bucket would all come last.
            .shuffle(count, seed, reshuffle_each_iteration=reshuffle)
            .apply(tf.data.experimental.assert_cardinality(count))
        )

    def _padded_inputs(self, rows: tf.Tensor, distinct_words: bool = False) -> dict[str, Any]:
        length = tf.gather(self._sizes, tf.reduce_max(tf.gather(self._buckets, rows)))
        return self._inputs(rows, length, distinct_words)

    # Traced once, though each epoch has a dataset of its own.
    @tf.function(autograph=False)
    def _inputs(self, rows: tf.Tensor, length: tf.Tensor, distinct_words: bool) -> dict[str, Any]:
        split = tf.strings.split(tf.gather(self._texts, rows), _SEPARATOR)
        counts, places = tf.gather(self._lengths, rows)[:, None], tf.range(length)[None]
        dropped = tf.maximum(counts - self._max_length, 0)
        places += tf.where(places < self._max_length // 2, tf.zeros_like(dropped), dropped)
        real = tf.cast(places < counts, tf.int64)
        words, numbers = tf.unique(tf.concat([[""], split.values], axis=0))
        positions = tf.gather(numbers, (split.row_starts()[:, None] + places + 1) * real)
        ids = self._word_ids(words)
        if distinct_words:
            count = tf.size(words, tf.int64)
            spare = tf.gather(self._sizes, tf.searchsorted(self._sizes, [count])[0]) - count
            padding = [(0, spare), *[(0, 0)] * len(self._encoder.token_shape)]
            inputs = {"positions": positions, "words": tf.pad(ids, padding)}
        else:
            inputs = {"tokens": tf.gather(ids, positions)}
        if self._ngram_ids is not None:
            starts = tf.gather(self._starts, rows)[:, None]
            inputs["ngrams"] = tf.gather(self._ngram_ids, (starts + places) * real)
        return inputs

    def _word_ids(self, words: tf.Tensor) -> tf.Tensor:
        if self._encoder.layout == "token":
            return self._ids.lookup(words)
        (width,) = self._encoder.token_shape
        letters = width // self._encoder.character_width
        codes = tf.strings.unicode_decode(words, "UTF-8").to_tensor(shape=(None, letters))
        return tf.reshape(tf.gather(self._character_ids, self._rows.lookup(codes)), (-1, width))


def _prefetched(batches: tf.data.Dataset) -> tf.data.Dataset:
    options = tf.data.Options()
    # There is nothing to tune, and each epoch would end by waiting seconds for the tuner.
    options.autotune.enabled = False
    return batches.prefetch(4).with_options(options)


def _table(keys: Sequence[str] | Sequence[int], values: Sequence[int]) -> Any:
    pairs = tf.lookup.KeyValueTensorInitializer(keys, values)
    # An anonymous table is freed with its last user; a named one lives as long as the process.
    return tf.lookup.StaticHashTable(pairs, UNKNOWN, experimental_is_anonymous=True)
