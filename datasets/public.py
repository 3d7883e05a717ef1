"""Four public sets of reviews, from their original files, split the same way for everyone."""

import csv
import hashlib
import io
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from bushu.core.errors import BushuError
from bushu.core.files import StrPath
from bushu.core.messages import Listed, Message

if TYPE_CHECKING:
    from pandas import DataFrame

_HOST = "https://raw.githubusercontent.com"
_CHINESE_CORPUS = "SophonPlus/ChineseNlpCorpus/a0b781d72158bde242c0626c9e354d2b328865ff/datasets"
_POLARITIES = ("positive", "negative")


@dataclass(frozen=True)
class _PublicSet:
    location: str  # repository, commit and folder
    checksums: dict[str, str]  # SHA-256 by file name; a positive file comes before a negative one
    read: Callable[[list[bytes]], Iterable[tuple[str, str]]]


def _read_chinese_csv(files: list[bytes]) -> Iterable[tuple[str, str]]:
    for row in csv.DictReader(io.StringIO(files[0].decode(), newline="")):
        yield row["review"], "positive" if row["label"] == "1" else "negative"


def _read_spaced_japanese(files: list[bytes]) -> Iterable[tuple[str, str]]:
    for content, label in zip(files, _POLARITIES, strict=True):
        yield from ((line.replace(" ", ""), label) for line in content.decode().split("\n"))


def _read_english(files: list[bytes]) -> Iterable[tuple[str, str]]:
    for content, label in zip(files, _POLARITIES, strict=True):
        yield from ((line, label) for line in content.decode("cp1252").split("\n"))


_SETS = {
    "ctrip": _PublicSet(
        f"{_CHINESE_CORPUS}/ChnSentiCorp_htl_all",
        {
            "ChnSentiCorp_htl_all.csv": (
                "1d414b9c65caf3a836abdb4efded621968502ad3338e1a9d885ae131c86083f0"
            )
        },
        _read_chinese_csv,
    ),
    "waimai": _PublicSet(
        f"{_CHINESE_CORPUS}/waimai_10k",
        {"waimai_10k.csv": "b8b5c11c00b51578d35937fca56e03a126b45381f1ea4b22893237cb377a26fe"},
        _read_chinese_csv,
    ),
    "amazon_ja": _PublicSet(
        "Darkmap/japanese_sentiment/600f05b42db9f3710f85b7f0574281ad44aea9ef/data",
        {
            "10000positive.txt": "a9dc1414872c6d405fd2c2a4f551186c869f188c6619b6c6a6c4a0a4e814ec10",
            "10000negative.txt": "ae40130cfa6b435f493cfc8278a0795118d440e57117c7e54ffe4d798e184ef3",
        },
        _read_spaced_japanese,
    ),
    "mr": _PublicSet(
        "yoonkim/CNN_sentence/23e0e1f7355705bb083043fda05c031b15acb38c",
        {
            "rt-polarity.pos": "2da124ec187a9d5a29c9f04e91c540e02baed5af8868f550a26bd6fd4dbf8bf0",
            "rt-polarity.neg": "4ace77d558c3714723843f1d65b60c01e3417b208180f0728808d76ad0eeeaca",
        },
        _read_english,
    ),
}


def load(name: str, folder: StrPath | None = None) -> tuple["DataFrame", "DataFrame"]:
    """The training and test rows of ctrip, waimai, amazon_ja or mr, as columns text and label.

    Repeated texts are dropped, and a hash of the text puts a fifth in the test.

    Args:
        name: The set.
        folder: Where the original files are looked for, and downloaded to if absent. By
            default, the user's cache.

    Example:
        >>> train, test = bushu.datasets.load("waimai")  # doctest: +SKIP
    """
    import pandas as pd
    import pooch

    if name not in _SETS:
        raise BushuError(
            "There is no public set {name!r}. Choose one of {choices}.",
            name=name,
            choices=Listed(_SETS),
        )
    public = _SETS[name]
    home = Path(pooch.os_cache("bushu") if folder is None else folder).expanduser()
    urls = {home / file: f"{_HOST}/{public.location}/{file}" for file in public.checksums}
    try:
        files = [_fetch(url, public.checksums[path.name], path) for path, url in urls.items()]
    except OSError as error:
        steps: Message | str = ""
        for path, url in reversed(urls.items()):
            steps = Message(
                " Download {url} and put it at {path}.{rest}", url=url, path=path, rest=steps
            )
        raise BushuError("Cannot get {name}.{steps}", name=name, steps=steps) from error
    train: list[tuple[str, str]] = []
    test: list[tuple[str, str]] = []
    seen = {""}
    for text, label in public.read(files):
        text = text.strip()
        key = unicodedata.normalize("NFKC", text)
        if key not in seen:
            seen.add(key)
            is_test = int(hashlib.sha256(key.encode()).hexdigest(), 16) % 10 < 2
            (test if is_test else train).append((text, label))
    columns = ["text", "label"]
    return pd.DataFrame(train, columns=columns), pd.DataFrame(test, columns=columns)


def _fetch(url: str, checksum: str, path: Path) -> bytes:
    import pooch

    try:
        if not path.exists():
            pooch.retrieve(url, f"sha256:{checksum}", path.name, path.parent)
        content = path.read_bytes()
    except ValueError as error:
        raise BushuError(
            "The download of {url} does not have the published checksum. "
            "Try again, or put the original file at {path}.",
            url=url,
            path=path,
        ) from error
    # Checked here because pooch would overwrite a user's file of the same name.
    if hashlib.sha256(content).hexdigest() != checksum:
        raise BushuError(
            "{path} is not the published file: its checksum differs. "
            "Move it away, or replace it with {url}.",
            path=path,
            url=url,
        )
    return content
