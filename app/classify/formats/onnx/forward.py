"""The forward pass of `bushu.classify.runtime.forward` for one text, on a `.npz`'s 8-bit arrays."""

from collections.abc import Mapping

import numpy as np
import onnx
from numpy.typing import NDArray

from bushu.classify.formats.manifest import Manifest
from bushu.classify.formats.onnx import text
from bushu.classify.formats.onnx.graph import Graph, Tensor
from bushu.classify.formats.onnx.lookups import CODE_POINTS, by_code_point, find, rows_found
from bushu.datasets.text.characters import GAP
from bushu.datasets.text.encoder import TextEncoder
from bushu.datasets.text.ngrams import UNKNOWN
from bushu.datasets.text.normalise import code_points

Arrays = Mapping[str, NDArray]


def build_model(manifest: Manifest, arrays: Arrays) -> onnx.ModelProto:
    """`ngram_keys`, `ngram_scores` and `counts` have a row for each n-gram."""
    graph, task = Graph(), manifest.task
    given = graph.input("codes", onnx.TensorProto.INT32, ["length"])
    codes = text.normalised(given, manifest.encoder.folding)
    ids, real = find(arrays["ngram_keys"], text.hashes(codes)), text.are_real(codes)
    length = real.floats().sum(0)
    root_length = length.op("Max", 1.0).op("Sqrt")

    scores = rows_found(arrays["ngram_scores"], ids.op("Unique")).floats().sum(0)
    logits = scores * arrays["ngram_score_step"] / root_length + arrays["ngram_bias"]
    if "embeddings" in arrays:
        vectors = _embed(arrays, manifest.encoder, codes) + _count_vectors(arrays, ids)
        logits += _pooled(arrays, _region_features(arrays, vectors, real), root_length)
    probabilities = logits.op(task.activation.capitalize())
    result = (length > 0.0).where(probabilities, task.blank_probability)
    return graph.model("probabilities", result, [len(task.labels)])


def _embed(arrays: Arrays, encoder: TextEncoder, codes: Tensor) -> Tensor:
    """A character's own vector, plus its components' over the root of their number."""
    known = np.unique(code_points(encoder.radicals.text + "".join(encoder.vocabulary)))
    table = np.zeros((CODE_POINTS, encoder.character_width), np.int32)
    table[:, 0] = UNKNOWN
    table[known] = encoder.character_ids(known)

    def vectors(ids: Tensor) -> Tensor:
        levels, steps = map(codes.graph.constant, (arrays["embeddings"], arrays["embedding_steps"]))
        return levels.take(ids).floats() * steps.take(ids)

    # As two tables, since few of the pages that have components have characters' own ids.
    own, components = by_code_point(table[:, 0], codes), by_code_point(table[:, 1:], codes)
    present = (components > 0).floats().expand_dims(2)
    root_count = present.sum(1).op("Max", 1.0).op("Sqrt")
    return vectors(own) + (vectors(components) * present).sum(1) / root_count


def _count_vectors(arrays: Arrays, ids: Tensor) -> Tensor:
    """`(positions, width)`: what the class counts of a position's n-grams add to its vector."""
    levels = ids.graph.constant(arrays["count_levels"])
    counts = levels.take(rows_found(arrays["counts"], ids).ints())
    counts *= (counts.sum(2, keepdims=True) > arrays["min_count"] - 0.5).floats()
    logs = (counts * arrays["balance"] + arrays["smoothing"]).op("Log")
    support = (counts.sum(2, keepdims=True) + 1.0).op("Log") * arrays["support_scale"]
    features = (logs - logs.op("ReduceMean", [2])).op("Concat", support, axis=2)
    return features.reshape(-1, len(arrays["count_kernel"])) @ arrays["count_kernel"]


def _region_features(arrays: Arrays, vectors: Tensor, real: Tensor) -> Tensor:
    """`(positions, features)`, with zeros in the gaps."""
    inside, products = real.expand_dims(1), []
    for column, offset in enumerate(range(-GAP, GAP + 1)):
        units = vectors @ arrays["unit_kernel"][:, column] + arrays["unit_bias"][column]
        if offset:
            # A neighbour beyond the text takes no part in the maximum.
            products.append(inside.shifted(offset).where(units * vectors.shifted(offset), -np.inf))
        else:
            products.append(units * vectors)
    features = vectors.graph.op("Max", *products) @ arrays["feature_kernel"]
    return inside.where((features + arrays["feature_bias"]).op("Relu"), 0.0)


def _pooled(arrays: Arrays, features: Tensor, root_length: Tensor) -> Tensor:
    """Each feature's maximum and scaled sum, through the output layer."""
    sums = features.sum(0) * arrays["sum_scale"] / root_length
    pooled = features.max(0).op("Concat", sums, axis=0)
    return pooled @ arrays["output_kernel"] + arrays["output_bias"]
