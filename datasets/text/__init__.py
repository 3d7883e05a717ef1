"""From text to ids: normalising, segmenting, radicals, n-grams and the `tf.data` graph."""
