"""A seller's reply that an export has put in the customer's cell, and how sellers write."""

import re
from itertools import islice


def _either(patterns: str) -> str:
    return f"(?:{'|'.join(patterns.split())})"


_SELLER = _either("""
    商家 商[户戶] [卖賣]家 店家 店主 店[长長] 店[铺鋪舖] [门門]店 掌[柜櫃] 老[板闆] 酒店
    [宾賓][馆館] [饭飯]店 旅[馆館] 民宿 房[东東] 住宿方? 餐[厅廳] 景[区區] [业業][主者]
    [厂廠][家商] 品牌方? 官方 客服 平[台臺] 商城 京[东東] [开開][发發](?:者|人[员員])
    管理[员員层層] [经經]理
""")
_SELLER_JA = _either("""
    ショップ ストア 店舗 お店 店長 店主 宿泊施設 お?宿 ホテル 旅館 施設 サロン オーナー 出品者
    出店者 販売[者店元] メーカー 運営(?:者|会社|事務局)? 事務局 デベロッパー? 開発[者元] 担当者?
    スタッフ 支配人 企業 管理[者人] サポート ホスト
""")
_REPLIES = _either("回[复覆復应應评評] 答[复覆] 反[馈饋] 解[释釋]")
_LABEL = _either(rf"""
    (?:[来來]自)?{_SELLER}(?:官方|客服|管理[层層]|[经經]理)?的?(?:追加)?{_REPLIES}(?:[内內]容)?
    {_SELLER_JA}側?(?:から|より)?の?(?:ご?返信|ご?返答|お?返事|ご?回答)(?:コメント|内容)?
    {_SELLER_JA}側?(?:から|より)の?(?:コメント|メッセージ)
    (?i:(?:response|reply)\sfrom\s(?:the\s)?\w+)
    (?i:(?:owner|seller|shop|developer)(?:'s)?\s(?:response|reply))
""")
# These may be a customer's words too, so only a shop's courtesies after them make a reply.
_WEAK_LABEL = _either(f"回[复覆復] 解[释釋] 返信 {_SELLER_JA}(?:より|コメント)")
_WHEN = r"[ 　]*[(（]?(?:\d[\d\-/.年月日: ]{3,20}\d日?|\d+ ?\w{1,3}前)[)）]?"
_REPLY = re.compile(
    rf"(?P<open>[\[【(（<＜《〈「■◆●▼→↳][ 　]*)?(?:(?P<label>{_LABEL})|{_WEAK_LABEL})"
    rf"(?:{_WHEN})?[ 　]*(?P<close>[:：\]】)）>＞》〉」]+|\r?\n|(?<=[ 　]))"
)
_FOLLOW_UP = re.compile(
    r"[\[【(（]?(?:[买買]家|用[户戶])?(?:\d{1,3}天[后後])?"
    + _either("追加[评評][论論价價] 追[评評] [补補]充[点點][评評] 追記")
    + rf"(?:[内內]容)?(?:{_WHEN})? *[:：\]】)）]"
)
# A whole conversation in one cell, with the speaker before each turn.
_AGENT = _either("""
    客服 坐席 商家 [卖賣]家 店家 [机機]器人 オペレーター? 担当者? スタッフ 店員 ショップ Agent OP
""")
_CUSTOMER = _either("""
    客[户戶人] [顾顧]客 用[户戶] [买買]家 [访訪]客 お客様 ユーザー 購入者 Customer User CU
""")
_TURN = re.compile(
    rf"(?:^|(?<=[\s。！？|]))(?:\[[\d\-/: ]{{4,20}}\] ?)?(?:(?P<staff>{_AGENT})|{_CUSTOMER})"
    r"(?:小\w|\d{1,6}|[(（][^)）\n]{1,20}[)）])? ?[:：]"
)
# Every reply has one of these, and few other texts do. Each branch begins with a plain character,
# which makes the search many times quicker than one for a label.
_LAST_WORD = "回[复覆復应應评評答]|答[复覆]|反[馈饋]|解[释釋]|返[信答事]|コメント|メッセージ"
_ENGLISH = "Re(?:sponse|ply)| re(?:sponse|ply)"
REPLY_CUE = re.compile(f"{_LAST_WORD}|{_ENGLISH}|より[】\n]|:|：|您|ござい")
_LABEL_CUE = re.compile(
    rf"(?:{_LAST_WORD}|より)(?:[内內]容)?[\s\d(（:：\]】)）>＞》〉」]|{_ENGLISH}"
)
_AGENT_CUE = re.compile(_AGENT)

_GUEST = _either("[顾顧宾賓贵貴住游旅]客 客[人户戶官] 用[户戶] [贵貴][宾賓] [会會][员員] [买買]家")
_THANKED_FOR = _either("""
    [对對] [选選][择擇] 下榻 入住 光[临臨] 惠[顾顧] [购購][买買] 支持 [评評点點反] [宝寶][贵貴]
""")
_THANKED_FOR_JA = _either("""
    ご(?:利用|来店|来館|宿泊|購入|注文|投稿|愛顧|滞在) お(?:買い上げ|越し|選び|問い?合わ?せ)
    レビュー 口コミ クチコミ
""")
_GREETING = re.compile(
    rf"(?<!\w)[亲親]{{1,2}}(?:[,，~～!！ ]|您好)|(?:尊敬|[亲親][爱愛])的.{{0,4}}{_GUEST}"
    rf"|感[谢謝]您的?{_THANKED_FOR}|{_THANKED_FOR_JA}[^。\n]{{0,16}}(?:ありがと|有り?難)うござい"
)
_BEFORE_GREETING = re.compile(
    r"\s*(?:[您你]好\W*|非常|十分|衷心|首先|\S{1,12}\s?(?:様|さま)\W*)*+"
    r"(?:(?:この|此の)(?:度|たび)|いつも|先日|本日"
    r"|当[店館ホ])?+(?:(?<=[度びも日店館ホ])[^。\n]{0,20})?"
)
_COURTESY = _either(r"""
    尊敬的 (?:感[谢謝]|[谢謝]{2})[您亲親] [给給为為]您 [给給]亲 祝[您亲親] 本店 小店[会會将將]
    (?:期待|恭候|[欢歡]迎)[着著]?(?:[您亲親]|再次|下次) (?:非常|十分|深感|深表|很)(?:抱歉|歉意)
    您的(?:支持|反[馈饋]|[认認]可|光[临臨]|[满滿]意|[宝寶][贵貴]|建[议議]|意[见見]|[评評点點好问問])
    我[们們](?:一定|[会會将將已])(?:[继繼][续續]|努力|改|加[强強]|不[断斷]|[尽盡]快|立即|[认認]真)
    またの(?:ご|お越し) 心よりお待ち 申し訳(?:ござい|あり)ません お詫び(?:申し|いた)
    ご(?:指摘|評価|意見) ご(?:迷惑|不便|不快|心配)[をな] スタッフ一同 当(?:店|館|ホテル)
    (?:努め|改善し|精進し)て(?:まい|参)り
    (?i:thank(?:s|\syou)\sfor\syour|we\sapologi[sz]e|we\sare\ssorry|dear\s(?:guest|customer))
""")
STAFF_PHRASE = re.compile(f"{_GREETING.pattern}|{_COURTESY}")
_POLITE = re.compile("您|ござい|いたします|ください")
# What a customer says after quoting the shop.
_RETORT = re.compile(
    "[无無][语語]|[气氣]死|垃圾|居然|竟然|坑|呵呵|什[么麼][态態]度|差[评評](?:\\W|$)|我(?![们們])"
)
_SEPARATORS = " \t\r\n　|｜/-—─="
_MOST_LABELS, _LONGEST_BEFORE_CUE = 20, 24


def is_reply(text: str) -> bool:
    """Whether a text with no label opens as a shop's reply, and goes on as one."""
    greeting = _GREETING.search(text, 0, 80)
    return bool(
        greeting
        and _BEFORE_GREETING.fullmatch(text, 0, greeting.start())
        and STAFF_PHRASE.search(text, greeting.end())
    )


def without_reply(text: str) -> str:
    """The customer's part of a cell: all before a reply, and any follow-up after it."""
    if not REPLY_CUE.search(text):
        return text
    own = _without_staff_turns(text) if _AGENT_CUE.search(text) else text
    own = _without_labelled_replies(own)
    if "\n" not in own:
        return own
    for line_feed in islice(re.finditer("\n", own), _MOST_LABELS):
        if is_reply(own[line_feed.end() : line_feed.end() + 500]) and not is_reply(own):
            return own[: line_feed.start()].rstrip(_SEPARATORS)
    return own


def _without_staff_turns(text: str) -> str:
    turns = list(_TURN.finditer(text))
    ends = [*(turn.start() for turn in turns[1:]), len(text)]
    said = [(turn["staff"], text[turn.end() : end]) for turn, end in zip(turns, ends, strict=False)]
    by_staff = [words for staff, words in said if staff]
    # A review may go point by point, as in 客服：很热情, and then no customer is named.
    if not by_staff or (len(by_staff) == len(said) and not _POLITE.search(by_staff[0])):
        return text
    return _joined([text[: turns[0].start()], *(words for staff, words in said if not staff)])


def _without_labelled_replies(text: str) -> str:
    if not (cue := _LABEL_CUE.search(text)):
        return text
    kept, start, earliest = [], 0, max(cue.start() - _LONGEST_BEFORE_CUE, 0)
    for label in islice(_REPLY.finditer(text, earliest), _MOST_LABELS):
        if label.start() >= start and _begins_reply(text, label):
            kept.append(text[start : label.start()])
            follow_up = _FOLLOW_UP.search(text, label.end())
            start = follow_up.start() if follow_up else len(text)
    return _joined([*kept, text[start:]]) if kept else text


def _begins_reply(text: str, label: re.Match[str]) -> bool:
    """Customers quote the seller too, in the middle of a sentence: 问了一下，客服回复：不能退."""
    before = text[max(label.start() - 1, 0) : label.start()]
    reply = text[label.end() : label.end() + 150].lstrip()
    if before in ("，", ",", "、") or reply.startswith(("“", "「", '"', "『")):
        return False
    is_apart = not before.isalnum() or bool(label["open"])
    is_plain_label = bool(label["label"] and label["close"])
    if is_plain_label and (label["open"] or any(map(str.isdecimal, label[0]))):
        return True
    phrase = STAFF_PHRASE if label["close"] else _GREETING
    if phrase.search(reply) or reply.startswith(("您好", "你好")):
        return (is_apart or is_plain_label) and (before == "\n" or not _RETORT.search(reply))
    is_talk = "客服" in label[0] and before != "\n"
    return is_plain_label and is_apart and bool(before) and not (is_talk or _RETORT.search(reply))


def _joined(parts: list[str]) -> str:
    tidy = (part.rstrip(_SEPARATORS).removesuffix("<br>").strip() for part in parts)
    return "\n".join(filter(None, tidy))
