"""Hiding contact details and numbers that identify someone, since a summary is passed on."""

import re

_DIGIT = "[0-9０-９]"
_LATIN = "A-Za-z0-9Ａ-Ｚａ-ｚ０-９"
_HYPHEN = "-‐‑–−－ー"
_PRIVATE = re.compile(
    # An e-mail address.
    rf"(?<![{_LATIN}._%+．＿-])[{_LATIN}._%+．＿-]+ ?[@＠] ?[{_LATIN}-]+(?:[.．][{_LATIN}-]+)+"
    # An account or an order that is named as one.
    rf"|(?<![{_LATIN}])(?P<label>(?:微信号?|[VvWw][Xx]|QQ号?|qq号?|LINE ?ID|[订訂]?[单單][号號]"
    rf"|[编編][号號]|(?:注文|予約|会員|伝票|追跡|受付)(?:番号|ID))[是为為は]?[:： ]*)"
    rf"[{_LATIN}_-]{{5,}}"
    # A long number, perhaps in groups, perhaps with letters.
    rf"|(?<![{_LATIN}])[+＋(（]?[{_LATIN}]*{_DIGIT}"
    rf"(?:[{_LATIN}]|(?:[{_HYPHEN}.．・ \u3000()（）]|[)）] | [(（]| - )(?={_DIGIT})"
    rf"|[{_HYPHEN}](?=[{_LATIN}]))*"
)
_DATE_OR_AMOUNT = re.compile(
    r"[(（]?(?:(?:19|20)\d\d[-.．－][01]?\d[-.．－][0-3]?\d(?:[ \u3000][0-2]?\d)?"
    r"|(?:19|20)\d\d[-－](?:19|20)\d\d|\d{1,4}0[-－]\d{1,3}00|\d+[.．]\d{1,2}|\d{1,4}0{4,6})"
)
_FEWEST_DIGITS = 7


def masked(text: str) -> str:
    """The same length, with stars for the letters and digits of anything private."""
    return _PRIVATE.sub(_stars, text)


def _stars(found: re.Match[str]) -> str:
    label, secret = found["label"] or "", found[0][len(found["label"] or "") :]
    is_number = not label and not re.search("[@＠]", secret)
    digits = sum(map(str.isdecimal, secret))
    if is_number and (digits < _FEWEST_DIGITS or _DATE_OR_AMOUNT.fullmatch(secret)):
        return found[0]
    return label + re.sub(f"[{_LATIN}]", "*", secret)
