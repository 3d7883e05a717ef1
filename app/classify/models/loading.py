"""Opening a backbone for a researcher's own head."""

from typing import Any

from bushu.classify.backend import start_keras
from bushu.classify.presets.backbone import open_backbone


def load_backbone(lang: str) -> Any:
    """A bundled backbone as a functional Keras model, to put your own head on.

    It takes its encoder's `tokens` and `ngrams`, and gives one vector for each text: the frozen
    lexicon's `field`, `meaning` and `polarity`, then the mean of the trainable `features` of each
    character's region. Those are the names of its layers.

    Args:
        lang: `zh` or `ja`.

    Returns:
        The model, with its `TextEncoder` as the attribute `encoder`.

    Example:
        >>> backbone = bushu.load_backbone("zh")
        >>> backbone.predict(backbone.encoder.encode(["房间很干净"]), verbose=0).shape
        (1, 180)
    """
    backbone = open_backbone(lang)
    start_keras("Making a Keras model")
    from bushu.classify.models.backbone import to_keras

    return to_keras(backbone)
