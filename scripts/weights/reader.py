"""Character vectors and context units that learn a teacher's states in context, and polarity."""

import random
import re
from collections.abc import Sequence

import numpy as np
import teachers
from numpy.typing import NDArray

from bushu.classify.backend import seeded, start_training
from bushu.classify.formats.manifest import Manifest
from bushu.classify.presets.backbone import PRETRAINED_ARRAYS

_LENGTH, _WIDTH, _PIECES, _EPOCHS = 32, 48, 40_000, 6


def distil_reader(
    manifest: Manifest, texts: Sequence[str], signs: Sequence[int], polarity_weight: float = 1.0
) -> dict[str, NDArray]:
    """`texts` are normalised. One that is cut into pieces teaches no polarity."""
    start_training()
    import keras

    from bushu.classify.models.assembly import inputs_for
    from bushu.classify.models.radical_region import arrays_of, character_vectors, region_features
    from bushu.layers.pooling import MaskedPooling

    classes = {text: sign + 1 for text, sign in zip(texts, signs, strict=True)}
    pieces = sorted({p for text in texts for p in re.findall(f".{{1,{_LENGTH}}}", text)})
    pieces = random.Random(0).sample(pieces, min(len(pieces), _PIECES))
    states = teachers.character_states(pieces, _LENGTH, _WIDTH)
    tokens = manifest.encoder.inputs(pieces, _LENGTH)
    labels = np.array([classes.get(piece, -1) for piece in pieces])

    with seeded(0):
        inputs, sizes = inputs_for(manifest.encoder), manifest.sizes
        vectors = character_vectors(inputs["tokens"], manifest.encoder, sizes["embedding"])
        features = region_features(vectors, sizes["features"])
        pooled = keras.layers.Concatenate()(
            [MaskedPooling(kind)(features) for kind in ("max", "root")]
        )
        outputs = [keras.layers.Dense(_WIDTH)(features), keras.layers.Dense(3)(pooled)]
        model = keras.Model(inputs, outputs)
        rate = keras.optimizers.schedules.CosineDecay(8e-3, _EPOCHS * len(pieces) // 64)
        polarity = keras.losses.SparseCategoricalCrossentropy(from_logits=True, ignore_class=-1)
        model.compile(keras.optimizers.AdamW(rate, 0.01), ["mse", polarity], [2.0, polarity_weight])
        model.fit(tokens, [states, labels], batch_size=64, epochs=_EPOCHS, verbose=2)
    return {name: arrays_of(model)[name] for name in PRETRAINED_ARRAYS}
