"""What a host needs beside the graph: the labels, how to decide, and how to clean a text."""

import json
import re
from collections import defaultdict
from collections.abc import Callable

from bushu.classify.formats.manifest import Manifest
from bushu.classify.formats.onnx.text import blank_characters
from bushu.datasets.text.cleaning import CODE_PATTERN
from bushu.datasets.text.encoder import TextEncoder
from bushu.datasets.text.normalise import MAX_CHARACTERS, ScriptFolding
from bushu.datasets.text.radicals import HAN

# `re.escape` also escapes characters that JavaScript then refuses.
_SPECIAL = re.compile(r"[\\^$.|?*+()\[\]{}]")


def metadata(manifest: Manifest, ngrams: int) -> dict[str, str]:
    """Each value is JSON. Hosts depend on these keys: add to them, and never change one."""
    thresholds = manifest.task.thresholds_by_label
    content = {
        "labels": manifest.labels,
        "task": manifest.task.name,
        "thresholds": thresholds and list(thresholds.values()),
        "unsure_below": manifest.unsure_below,
        "lang": manifest.encoder.lang,
        "ngrams": ngrams,
        "max_characters": MAX_CHARACTERS,
        "patterns": host_patterns(manifest.encoder),
        "checked": manifest.checked,
    }
    # onnxruntime's JavaScript API gives no metadata. The last entry ends the file, so a host can
    # read it there, from the last `{"labels":` on.
    entries = content | {"bushu": content}
    return {key: json.dumps(value, ensure_ascii=False) for key, value in entries.items()}


def host_patterns(encoder: TextEncoder) -> list[tuple[str, str]]:
    """The encoder's cleaning as patterns and replacements, for text in NFKC and lower case.

    That cleaning expects single spaces and one script, which the graph gives only later. So
    these settle the spaces first, and match each Han character in all its spellings.
    """
    if not encoder.cleaning:
        return []
    blanks = "".join(f"\\u{ord(character):04x}" for character in blank_characters())
    codes = defaultdict(list)
    for code, emoji in encoder.cleaning.codes.items():
        if re.fullmatch(CODE_PATTERN, code):
            codes[emoji].append(_SPECIAL.sub(r"\\\g<0>", code[1:-1]))
    steps = [(f"[{blanks}]+", " "), ("^ | $", "")]
    steps += [(pattern, " ") for pattern in encoder.cleaning.patterns]
    steps += [(rf"\[(?:{'|'.join(names)})\]", emoji) for emoji, names in codes.items()]
    unfold = _unfolding(encoder.folding)
    return [(re.sub(f"[{HAN}]", unfold, pattern), new) for pattern, new in steps]


def _unfolding(folding: ScriptFolding) -> Callable[[re.Match[str]], str]:
    """From a character to a pattern for all those that are folded into it."""
    folded, sources = dict(zip(folding.source, folding.target, strict=True)), defaultdict(list)
    for source, target in folded.items():
        sources[target].append(source)

    def unfold(match: re.Match[str]) -> str:
        spellings = [match[0]] * (match[0] not in folded) + sources[match[0]]
        if len(spellings) > 1:
            # Not a class, in which an engine for UTF-16 would split a rare character in two.
            return f"(?:{'|'.join(spellings)})"
        return spellings[0] if spellings else "(?!)"

    return unfold
