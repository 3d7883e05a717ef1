"""Hiding contact details and numbers that identify someone, since a summary is passed on."""

import re

_DIGIT = "[0-9０-９]"
_LATIN = "A-Za-z0-9Ａ-Ｚａ-ｚ０-９"
_HYPHEN = "-‐‑–—―−－ーｰ"
_NUMERALS = "〇零幺一二三四五六七八九①-⑨⓪"
_MAILBOX = f"[{_LATIN}._%+．＿-]"
_ACCOUNT = (
    "(?:加?[微薇威V]信|加[微V]|wechat|[VW]X|QQ|LINE|ライン|[赖賴](?=ID)|instagram|インスタ)"
    " ?(?:[号號]|ID)?"
)
_ORDER = (
    "(?:[订訂][单單](?:[编編]?[号號])?|[单單编編][号號]"
    "|(?:注文|予約|会員|伝票|追跡|受付|問い?合わ?せ)(?:番号|ID|No))"
)
_PRIVATE = re.compile(
    # An e-mail address, and one that is disguised to get past a filter.
    rf"(?P<address>(?<!{_MAILBOX}){_MAILBOX}{{3,}} ?[@＠] ?[{_LATIN}-]+(?:[.．][{_LATIN}-]+)*"
    rf"|(?:(?<!{_MAILBOX}){_MAILBOX}+ ?)?"
    rf"(?:[@＠] ?[{_LATIN}-]+(?:[.．][{_LATIN}-]+)+"
    rf"|(?:[@＠#＃★☆■●]|[(\[（]at[)\]）]) ?(?:[{_LATIN}-]+ ?[.．。] ?)+"
    rf"(?:com|net|org|cn|jp|tw|hk)(?![{_LATIN}])))"
    # An account or an order that is named as one.
    rf"|(?:(?<![{_LATIN}])|(?![{_LATIN}]))"
    rf"(?P<label>(?:{_ACCOUNT}|{_ORDER})[是为為は]?[:：.#＃「“ ]*)"
    rf"(?=[{_LATIN}_-]*[\d_]|(?<=[:：号號D])|(?<=[:：] ))[{_LATIN}_-]{{5,}}"
    # A long number, perhaps in groups, perhaps with letters.
    rf"|(?<![{_LATIN}])[+＋(（]?[{_LATIN}]*{_DIGIT}"
    rf"(?:[{_LATIN}]|(?:[{_HYPHEN}.．・/／_~の()（）]|\s{{1,3}}|[)）] | [(（]| - )(?={_DIGIT})"
    rf"|[{_HYPHEN}](?=[{_LATIN}]))*"
    rf"|(?P<spelt>[{_NUMERALS}](?:[{_HYPHEN} ]?[{_NUMERALS}]){{7,}})",
    re.IGNORECASE,
)
_DATE_OR_MEASURE = re.compile(
    r"(?<![\d.．])(?:(?:19|20)\d\d[-.．－/／][01]?\d[-.．－/／][0-3]?\d(?:\s[0-2]?\d)?"
    r"|\d{3,4}x\d{3,4}|\d{1,5}(?:[gtm]b|mah|ml|hz|[cm]m|k?g|[pw])(?![a-z])|\d+[.．]\d\d?)(?![\d.．])",
    re.IGNORECASE,
)
_RANGE = re.compile(r"((?:19|20)\d\d|\d{1,4}0)[-－~]((?:19|20)\d\d|\d{1,3}00)")
_ROUND_AMOUNT = re.compile(r"\d{1,3}0{4,6}")
_FEWEST_DIGITS = 7


def masked(text: str) -> str:
    """The same length, with stars for the letters and digits of anything private."""
    return _PRIVATE.sub(_stars, text)


def _stars(found: re.Match[str]) -> str:
    label = found["label"] or ""
    secret = found[0][len(label) :]
    if not (label or found["address"] or found["spelt"]) and _is_harmless(secret.lstrip("(（")):
        return found[0]
    return label + re.sub(f"[{_LATIN}{_NUMERALS}]", "*", secret)


def _is_harmless(number: str) -> bool:
    if (ends := _RANGE.fullmatch(number)) and int(ends[1]) < int(ends[2]):
        return True
    digits = sum(map(str.isdecimal, _DATE_OR_MEASURE.sub("", number)))
    return digits < _FEWEST_DIGITS or bool(_ROUND_AMOUNT.fullmatch(number))
