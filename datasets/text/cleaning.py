"""Taking out of a post what its writer did not say: links, mentions, reposts and markup."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

# For normalised text, in a syntax that Python and JavaScript read alike. A model file names the
# patterns that it uses, and may use only these: add to them, and never change one.
PATTERNS = (
    r"(?:https?://|www\.)[!-~]+",
    r"// ?@.*",
    r"^(?:回复|回覆|返信) ?@[^:]{1,30}:",
    # With no space or colon after a name, nothing tells where it ends and the text begins.
    r"(?<![a-z0-9])@[^ @:,.!?()。、]{1,30}(?::| )|(?<=[^a-z0-9])@[^ @:,.!?()。、]{1,15}$",
    r"&(?:[a-z]{2,8}|#[0-9]{1,7}|#x[0-9a-f]{1,6});|<br ?/?>",
)
CODE_PATTERN = r"\[[^\[\]]{1,12}\]"
# A text with none of these needs no cleaning.
MARKS = "/@&<[w"

may_need_cleaning = re.compile(r"[/@&<\[]|www").search
_SPARE_SPACE = re.compile(r"^ +| +$|(?<= ) +")
Step = tuple[re.Pattern[str], Callable[[re.Match[str]], str]]
Spans = list[tuple[int, int]]


@dataclass(frozen=True)
class Cleaning:
    """Each of `patterns` in turn becomes a space, and then each of `codes` its emoji."""

    patterns: tuple[str, ...] = ()
    codes: Mapping[str, str] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        is_known = set(self.patterns) <= set(PATTERNS)
        if not is_known or not all(
            0 < len(v) <= len(k) and min(v) > " " for k, v in self.codes.items()
        ):
            raise ValueError("a cleaning has known patterns, and codes that stand for emoji")

    def __bool__(self) -> bool:
        return bool(self.patterns or self.codes)

    def to_config(self) -> dict[str, Any]:
        return {"patterns": list(self.patterns), "codes": dict(self.codes)}

    def apply(self, normalised: str) -> str:
        if may_need_cleaning(normalised):
            for pattern, replacement in self._steps():
                normalised = pattern.sub(replacement, normalised)
        return normalised

    def origins(self, normalised: str, spans: Spans) -> Spans:
        """From a span for each character of a text, those for the characters of the cleaned one."""
        if not may_need_cleaning(normalised):
            return spans
        for pattern, replacement in self._steps():
            kept, done = [], 0
            for match in pattern.finditer(normalised):
                if (new := replacement(match)) != match[0]:
                    whole = spans[match.start()][0], spans[match.end() - 1][1]
                    kept += spans[done : match.start()] + [whole] * len(new)
                    done = match.end()
            spans, normalised = kept + spans[done:], pattern.sub(replacement, normalised)
        return spans

    def _steps(self) -> Iterator[Step]:
        for pattern in self.patterns:
            yield re.compile(pattern), lambda _: " "
        yield re.compile(CODE_PATTERN), lambda match: self.codes.get(match[0], match[0])
        yield _SPARE_SPACE, lambda _: ""
