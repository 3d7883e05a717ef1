"""A bundled backbone as a Keras model."""

from dataclasses import replace

import keras
import numpy as np

from bushu.classify.models.assembly import inputs_for
from bushu.classify.models.radical_region import character_vectors, put_arrays, region_features
from bushu.classify.presets.backbone import Backbone
from bushu.layers.lookups import LexiconVectors
from bushu.layers.pooling import MaskedPooling


def to_keras(backbone: Backbone) -> keras.Model:
    lexicon, sizes = backbone.lexicon, backbone.manifest.sizes
    encoder = replace(backbone.manifest.encoder, ngrams=lexicon.index)
    inputs, outputs = inputs_for(encoder), []
    for name, block in lexicon.blocks.items():
        layer = LexiconVectors(len(lexicon.index), len(block.ids) + 1, block.width, name=name)
        outputs.append(layer(inputs["ngrams"]))
        rows = np.zeros(len(lexicon.index), np.int32)
        rows[block.ids] = np.arange(len(block.ids)) + 1
        layer.set_weights(
            [rows, np.pad(block.steps, [(1, 0), (0, 0)]), np.pad(block.scales, (1, 0))]
        )
    vectors = character_vectors(inputs["tokens"], encoder, sizes["embedding"])
    outputs.append(MaskedPooling("mean")(region_features(vectors, sizes["features"])))
    model = keras.Model(
        inputs, keras.layers.Concatenate()(outputs), name=f"{encoder.lang}_backbone"
    )
    put_arrays(model, backbone.region_weights)
    model.encoder = encoder
    return model
