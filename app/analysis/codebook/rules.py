"""What one word of a codebook asks of a clause."""

import re

# One plus between two things joins them. The pluses of C++ are letters, and a third one joins.
_AND = re.compile(r"(?<=[^+])\+(?=[^+])|(?<=[^+]\+\+)\+(?=[^+])")
_KANJI = "[\u3400-\u9fff々]"
_HIRAGANA = re.compile("[ぁ-ゖー]+")
SPACE_IN_LOANWORD = re.compile("(?<=[ァ-ヺー]) (?=[ァ-ヺ])")
_ADJECTIVE_ENDINGS = ("く", "かっ", "けれ", "さ", "すぎ", "過ぎ", "そう")
# A verb's last kana, and what takes its place: the rows a, i, e and o, and the stem before て.
_GODAN = {
    "う": "わいえおっ",
    "く": "かきけこい",
    "ぐ": "がぎげごい",
    "す": "さしせそし",
    "つ": "たちてとっ",
    "ぬ": "なにねのん",
    "ぶ": "ばびべぼん",
    "む": "まみめもん",
    "る": "らりれろっ",
}
_AFTER_A = ("な", "ず", "れ", "せ", "さ")
_AFTER_STEM = ("た", "て", "ない", "なか", "なく", "ず", "ます", "まし", "ませ", "られ", "よう")
_IRREGULAR = {
    "ない": ("なく", "なかっ", "ありませ", "無い", "無く", "無かっ"),
    "無い": ("無く", "無かっ"),
    "いい": ("よい", "よく", "よかっ"),
    "よい": ("よく", "よかっ"),
    "ある": ("あり", "あった", "あって", "あれば"),
}


def terms_of(folded: str) -> list[str]:
    """The parts of `A+B`, all of which a clause must hold."""
    return list(dict.fromkeys(filter(None, map(str.strip, _AND.split(folded)))))


def forms_of(term: str) -> list[str]:
    """A term, and its inflections if it ends as a Japanese verb or adjective does.

    A noun with such an ending, as in 支払い, gains only forms that nobody writes.
    """
    return list(dict.fromkeys([term, SPACE_IN_LOANWORD.sub("", term), *_inflections(term)]))


def _inflections(term: str) -> list[str]:
    stem, last = term[:-1], term[-1]
    if term in _IRREGULAR:
        return list(_IRREGULAR[term])
    # The forms of a short noun in kana, such as くつ or いす, stand inside other words.
    if not stem or (len(term) < 3 and _HIRAGANA.fullmatch(term)):
        return []
    # 静かだ and 不便です are their stems, but からだ is a noun.
    copula = re.fullmatch("(..+)(?:だ|です)", term)
    if copula and not re.fullmatch("[ぁ-ゖ]{2}|.*ん", copula[1]):
        return [copula[1]]
    if last == "い":
        forms = [stem + ending for ending in _ADJECTIVE_ENDINGS]
        if term.endswith("ない") and len(term) > 2:
            forms += [term[:-2] + ending for ending in ("ませ", "ず", "ありませ")]
        return forms
    if term.endswith("する") and len(term) > 2:
        return [term[:-2] + ending for ending in ("し", "され", "させ", "せず")]
    if last not in _GODAN:
        return []
    if last == "る" and stem[-1] in "いきぎしじちにびみりえけげせぜてでねべめれ":
        return [stem] if len(stem) > 1 else []
    a, i, e, o, before_te = (stem + kana for kana in _GODAN[last])
    forms = [*(a + ending for ending in _AFTER_A), i, o + "う"]
    forms += [before_te + ending for ending in ("でだ" if last in "ぐぬぶむ" else "てた")]
    # The bare row e is often another verb, as 入れ is beside 入る.
    forms += [e + ending for ending in ("ば", "な", "ず", "ま")]
    if last == "る" and re.fullmatch(_KANJI, stem[-1]):
        forms += [stem + ending for ending in _AFTER_STEM]
    if term.endswith("行く"):
        forms += [stem + "って", stem + "った"]
    return forms
