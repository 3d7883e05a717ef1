"""Splitting a text where its topic or its sentiment may change."""

import re

from bushu.datasets.text.normalise import MAX_CHARACTERS

_CJK = "\u3040-\u30ff\u3400-\u9fff"
# A full stop or comma inside a number or an address ends nothing.
_SENTENCE_END = rf"[。！？!?；;…\n\r\t]|[.．](?![0-9a-zA-Z])|(?<=[{_CJK}])[.．]"
_BREAKS = {
    "zh": re.compile(
        rf"(?:{_SENTENCE_END}|，|,(?!\d)|(?<!\d),|(?<=[{_CJK}])[ \u3000~～]+(?=[{_CJK}]))+"
        r"|(?=但是|可是|不过(?![来去])|不過(?![來去])|然而|可惜|唯一)"
    ),
    # A comma also follows a subject, so only one after a predicate counts.
    "ja": re.compile(
        rf"(?:{_SENTENCE_END}|(?<=[すたんい])[ \u3000]+(?=[{_CJK}]))+"
        r"|(?:(?<=[すたるだんな]が)|(?<=[しないくき]いが)|(?<=[くてでしりずきれどたすい])|(?<=のに)"
        r"|(?<=ものの))[、，,]+"
        r"|(?:(?<=けど)|(?<=けれど)|(?<=[でま]すが)|(?<=[しっ]たが))(?![もっら])"
    ),
}


def split_clauses(text: str, lang: str) -> list[tuple[int, int]]:
    """The start and end of each clause in the text as given, with its closing marks."""
    text = text[:MAX_CHARACTERS]
    ends = [*(found.end() for found in _BREAKS[lang].finditer(text)), len(text)]
    spans: list[tuple[int, int]] = []
    for start, end in zip([0, *ends], ends, strict=False):
        piece = text[start:end]
        if not piece.strip():
            continue
        stop = start + len(piece.rstrip())
        if spans and not re.search(r"\w", piece):
            # An emoji or a closing bracket belongs to the words before it.
            spans[-1] = spans[-1][0], stop
        else:
            spans.append((end - len(piece.lstrip()), stop))
    return spans
