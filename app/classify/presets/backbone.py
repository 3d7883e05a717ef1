"""A backbone's file: a lexicon, and pretrained weights for the default model's region branch."""

import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from bushu.classify.formats.manifest import Manifest
from bushu.classify.formats.weights import Floats
from bushu.core.archives import unzip_arrays, zip_arrays
from bushu.core.errors import BushuError
from bushu.core.files import StrPath
from bushu.datasets.text.normalise import normalise_all
from bushu.lexicon import BACKBONES, backbone_path
from bushu.lexicon.vectors import Lexicon

# The arrays of `RegionWeights` that read text and know no labels.
PRETRAINED_ARRAYS = ("embeddings", "unit_kernel", "unit_bias", "feature_kernel", "feature_bias")


@dataclass(frozen=True, eq=False)
class Backbone:
    # It has no labels. Its encoder gives the ids of `region_weights`'s embeddings.
    manifest: Manifest
    lexicon: Lexicon
    region_weights: dict[str, Floats]

    def to_bytes(self, words: Sequence[str]) -> bytes:
        """`words` are those of the lexicon, commonest first."""
        texts = {"backbone": self.manifest.to_json(), "words": "\n".join(words)}
        arrays = {name: np.frombuffer(text.encode(), np.uint8) for name, text in texts.items()}
        arrays |= {name: array.astype(np.float16) for name, array in self.region_weights.items()}
        # Deflate unpacks several times sooner than LZMA, and packs these nearly as well.
        return zip_arrays(arrays | self.lexicon.to_arrays(), zipfile.ZIP_DEFLATED)


def open_backbone(name: StrPath) -> Backbone:
    """A bundled one by its language, or a file that the build script wrote."""
    return _bundled(str(name)) if name in BACKBONES else _read(Path(name))


def normalise_for(lang: str, texts: Sequence[str]) -> list[str]:
    """As the language's bundled backbone does it, if there is one."""
    return (
        _bundled(lang).manifest.encoder.normalise(texts)
        if lang in BACKBONES
        else normalise_all(texts)
    )


def forget_backbones() -> None:
    """Free those that were opened. Each takes 25 MB."""
    _bundled.cache_clear()


@cache
def _bundled(lang: str) -> Backbone:
    return _read(backbone_path(lang))


def _read(path: Path) -> Backbone:
    try:
        with zipfile.ZipFile(path) as archive:
            arrays = unzip_arrays(archive)
        manifest = Manifest.from_json(arrays["backbone"].tobytes(), str(path))
        region_weights = {
            name: arrays[name].astype(np.float32) for name in PRETRAINED_ARRAYS if name in arrays
        }
        return Backbone(manifest, Lexicon.from_arrays(arrays), region_weights)
    except BushuError:
        raise
    except Exception as error:  # A foreign or damaged file can fail anywhere in zipfile or NumPy.
        raise BushuError(
            "{name} is not a backbone. Choose one of {bundled}, or none.",
            name=path,
            bundled=", ".join(BACKBONES),
        ) from error
