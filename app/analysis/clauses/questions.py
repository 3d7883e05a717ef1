"""The polarity that a survey's question lends to its answers."""

import re
from functools import cache, lru_cache

from bushu.datasets.text.normalise import chinese_folding, normalise

# A question may be in another language than its answers, so each pattern has all three.
_ASKS_FOR_FAULTS = (
    "不満|不便|不快|悪(?:かった|い)|わるかった|[良よ]くな(?:かった|い)|困(?:った|って|り|る)|残念|"
    "気になった|気になる[点と]|気に入らな|嫌(?:い|だった|な)|改善|改良|直して|問題点|課題|欠点|短所|"
    "デメリット|苦情|クレーム|物足りな|いまいち|イマイチ|がっかり|足りな|[づに][らく]かった|"
    "(?:満足|評価|おすすめ)(?:でき|してい|し|いただけ)な|(?:解約|退会|返品)の?理由|"
    "满意度低|不推荐|退[货款订]的?(?:原因|理由)|"
    "不满意?|不喜欢|不好|不够|不足|不方便|做得差|缺点|劣势|改进|待提[高升]|需要提[高升]|投诉|吐槽|槽点|"
    "差评|抱怨|失望|困难|困扰|痛点|遇到.{0,4}问题|存在.{0,4}问题|"
    r"\b(?:cons|dislike\w*|(?:not|\w+n.t)(?: you)? like|least|worst|weakness\w*|"
    r"complain\w*|improve\w*|dissatisf\w*)\b"
)
_ASKS_FOR_PRAISE = (
    "[良よ]かった|[良よい]い(?:点|ところ|所|と思)|気に入|お気に入り|好きな|魅力|長所|メリット|"
    "満足(?:した|でき|して|な|点|いただけた)|[嬉楽]しかった|うれしかった|おすすめ(?:の)?(?:点|ポイント)|"
    "評価(?:できる|する点)|優れ|決め手|良いこと|満足の理由|おすすめしたい|值得肯定|^满意(?:原因|理由)|"
    "最满意|[较很感到您你]满意的|^满意的|满意之处|喜欢|优点|优势|亮点|长处|好的(?:地方|方面)|做得好|好评|吸引|表扬|称赞|"
    r"\b(?:pros|strengths?|liked?|love\w*|best|enjoy\w*|favou?rite)\b"
)
# These ask for a verdict, and take no side.
_ASKS_FOR_EITHER = (
    "优缺点|是否|与否|有无|満足.{0,2}不満|满意.{0,2}不满|好不好|喜不喜欢|满不满意|喜欢.{0,4}吗"
)
_LONGEST_NO_ANSWER = 40
_NO_ANSWER = re.compile(
    r"\W*(?:(?:特に|とくに|別に|今の?ところ|何も)?は?(?:なし|無し|ない|無い|なかった|ありません)(?:です|でした)?"
    r"|[暂都也]?(?:无|没有?)(?:什么|啥)?(?:意见|建议)?了?|不知道|不清楚|同上|[わ分]かりません|[わ分]からない"
    r"|思いつ(?:きません|かない)|n/?a|none|no|nothing|)\W*"
)


@lru_cache(maxsize=1024)
def question_sign(question: str) -> int:
    """1 if it asks what was good, -1 if it asks what was bad, and 0 for neither or both."""
    either, faults, praise = _patterns()
    (folded,) = chinese_folding().apply([normalise(question)])
    if either.search(folded):
        return 0
    # 不满意 and デメリット hold words of praise.
    rest, found = faults.subn(" ", folded)
    return bool(praise.search(rest)) - bool(found)


def says_nothing(folded: str) -> bool:
    """Whether an answer such as 特になし declines the question."""
    return len(folded) <= _LONGEST_NO_ANSWER and _NO_ANSWER.fullmatch(folded) is not None


@cache
def _patterns() -> list[re.Pattern[str]]:
    written = [_ASKS_FOR_EITHER, _ASKS_FOR_FAULTS, _ASKS_FOR_PRAISE]
    return list(map(re.compile, chinese_folding().apply(written)))
