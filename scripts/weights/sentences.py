"""Model-written, model-labelled sentences, and the negations and contrasts composed from them."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

FOLDER = Path(__file__).parent / "written"
# A text with its polarity: 1, -1, or 0 for neutral.
Row = tuple[str, int]
# The same with its topics, joined by commas.
Clause = tuple[str, int, str]

POLARITY = {"+": 1, "-": -1, "0": 0}
_CONTRASTS, _WITH_EMOJI = 2500, 4
_CHAINS = [(1, 1), (1, 1, 1), (1, 0), (0, 1), (-1, -1), (0, -1), (1, -1), (1, -1), (1, -1, -1)]
_FRAMES = {
    "zh": {
        "plain": ["{}", "{}！", "真的{}", "感觉{}。", "我觉得{}", "总体来说{}"],
        "denied": ["不是{}", "并不是{}", "也不能说{}", "倒也不是{}", "并非{}"],
        "contrast": ["{}，但是{}", "虽然{}，但{}", "{}，不过{}", "虽然{}，但是{}。", "{}，可是{}"],
    },
    "ja": {
        "plain": ["{}", "{}。", "本当に{}！", "正直{}と思う", "これは{}ですね", "{}と感じました。"],
        "denied": [
            "{}わけではない",
            "{}わけじゃない",
            "{}ことはない",
            "{}とは言えない",
            "{}とは思わない",
        ],
        "contrast": ["{}けど、{}", "{}が、{}。", "{}けれど{}", "{}。でも{}。", "{}けど{}。"],
    },
}

# Other ways to say a predicate's negation, and ways to negate it twice.
_NEGATORS = [
    *(
        ("不(?!是|.*ない)", new)
        for new in ("不太", "不怎么", "一点也不", "一点都不", "并不", "不是很", "不算", "根本不")
    ),
    *(("没有", new) for new in ("没什么", "完全没有", "一点也没有", "没啥")),
    ("ではない$", "じゃない"),
    ("ではない$", "じゃなかった"),
    ("くない$", "くはない"),
    *(("^(?=.*ない$)", new) for new in ("全然", "あまり", "全く")),
]
_DOUBLE_NEGATORS = [
    *(("不(?!是|.*ない)", new) for new in ("不是不", "不能说不", "没有不", "并非不", "不会不")),
    *(("没有", new) for new in ("不是没有", "不能说没有", "并非没有")),
    *(
        ("ない$", new)
        for new in (
            "なくはない",
            "なくもない",
            "ないこともない",
            "ないはずがない",
            "ないわけがない",
        )
    ),
]


def read(name: str) -> list[list[str]]:
    lines = (FOLDER / f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines]


def written(*names: str) -> list[Row]:
    return [(text, POLARITY[label]) for name in names for label, *_, text in read(name)]


def written_clauses(lang: str) -> list[Clause]:
    return [(text, POLARITY[label], topics) for label, topics, text in read(f"{lang}-clauses")]


def every_text(lang: str) -> list[str]:
    return [row[-1] for path in sorted(FOLDER.glob(f"{lang}-*")) for row in read(path.stem)]


def composed(lang: str, seed: int = 0) -> Iterator[Row]:
    draw, frames = random.Random(seed), _FRAMES[lang]
    clauses: dict[int, list[str]] = {1: [], -1: []}
    for label, affirmative, negated in read(f"{lang}-predicates"):
        polarity = POLARITY[label]
        for clause, sign in ((affirmative, polarity), (negated, -polarity)):
            clauses[sign] += [clause] * (3 if clause is affirmative else 1)
            for form in [clause, *(_conjugations(clause) if lang == "ja" else [])]:
                # A negated form must outweigh the far commoner affirmative that it contains.
                yield from [(form, sign)] * (3 if lang == "ja" and clause is negated else 1)
            for frame in draw.sample(frames["plain"], 2):
                yield frame.format(clause).replace("だです", "です"), sign
        for frame in draw.sample(frames["denied"], 2):
            yield frame.format(negated), polarity
        yield draw.choice(frames["denied"][-2:]).format(affirmative), -polarity
        for respellings, sign in ((_NEGATORS, -polarity), (_DOUBLE_NEGATORS, polarity)):
            fitting = [(old, new) for old, new in respellings if re.search(old, negated)]
            for old, new in draw.sample(fitting, min(len(fitting), 3)):
                yield re.sub(old, new, negated, count=1), sign
    for _ in range(_CONTRASTS):
        sign = draw.choice((1, -1))
        conceded, meant = draw.choice(clauses[-sign]), draw.choice(clauses[sign])
        yield draw.choice(frames["contrast"]).format(conceded, meant), sign
    neutral = written(f"{lang}-neutral")
    for emoji, sign in written("emoji"):
        yield emoji, sign
        for text, _ in draw.sample(neutral, _WITH_EMOJI):
            yield text.rstrip("。？") + emoji * draw.choice((1, 1, 2)), sign


def chained(reviews: list[Row], neutral: list[Row], count: int) -> Iterator[Row]:
    """Several reviews as one. Remarks add nothing, and a complaint outweighs earlier praise."""
    draw = random.Random(0)
    texts = {sign: [text for text, own in reviews + neutral if own == sign] for sign in (1, -1, 0)}
    for signs in draw.choices(_CHAINS, k=count):
        parts = [draw.choice(texts[sign]).rstrip("。") for sign in signs]
        yield draw.choice("，，，。 ").join(parts), -1 if -1 in signs else 1


def _conjugations(plain: str) -> list[str]:
    """Past and polite forms, for the endings where they are regular."""
    if plain.endswith(("くない", "ではない", "がない")):
        return [plain[:-2] + "ありません", plain[:-1] + "かった", plain[:-1] + "かったです"]
    if plain.endswith(("ていない", "できない", "えない", "れない", "めない", "せない")):
        return [plain[:-2] + "ません", plain[:-2] + "ませんでした", plain[:-1] + "かったです"]
    if plain.endswith("いい"):
        return [plain + "です"]
    if plain.endswith("い"):
        return [plain + "です", plain[:-1] + "かった", plain[:-1] + "かったです"]
    if plain.endswith("だ") and not plain.endswith("んだ"):
        return [plain[:-1], plain[:-1] + "です", plain[:-1] + "でした"]
    return []
