"""Which clauses ask for something."""

import re
from collections.abc import Sequence

_ASKING = {
    "zh": re.compile("希望|建议|能不能|能否|可不可以"),
    "ja": re.compile("ほしい|欲しい|ください|下さい|があれば"),
}


def are_requests(folded: Sequence[str], lang: str) -> list[bool]:
    return list(map(bool, map(_ASKING[lang].search, folded)))
