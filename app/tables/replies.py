"""A seller's reply that an export has put in the customer's cell, and how sellers write."""

import re
from itertools import islice

_SELLER = (
    "商家|商[户戶]|[卖賣]家|店家|店主|店[长長]|店[铺鋪舖]|[门門]店|掌[柜櫃]|老[板闆]|酒店"
    "|[宾賓][馆館]|[饭飯]店|旅[馆館]|民宿|房[东東]|住宿方?|餐[厅廳]|景[区區]|[业業][主者]"
    "|[厂廠][家商]|品牌方?|官方|客服|平[台臺]|商城|京[东東]|[开開][发發](?:者|人[员員])"
    "|管理[员員层層]|[经經]理"
)
_SELLER_JA = (
    "ショップ|ストア|店舗|お店|店長|店主|宿泊施設|お?宿|ホテル|旅館|施設|サロン|オーナー|出品者"
    "|出店者|販売[者店元]|メーカー|運営(?:者|会社|事務局)?|事務局|デベロッパー?|開発[者元]|担当者?"
    "|スタッフ|支配人|企業|管理[者人]|サポート|ホスト"
)
_LABEL = (
    f"(?:[来來]自)?(?:{_SELLER})(?:官方|客服|管理[层層]|[经經]理)?的?(?:追加)?(?:回[复覆復应應评評]"
    "|答[复覆]|反[馈饋]|解[释釋])(?:[内內]容)?"
    f"|(?:{_SELLER_JA})(?:側?(?:から|より)の?(?:ご?返信|ご?返答|お?返事|ご?回答|コメント"
    "|メッセージ)|の?(?:返信|返答|回答))(?:コメント|内容)?"
    r"|(?i:(?:response|reply) from (?:the )?\w+|(?:owner|seller|shop|developer)(?:'s)? "
    "(?:response|reply))"
)
# With no seller named, only the words after it can tell a reply.
_BARE_LABEL = f"回[复覆復]|解[释釋]|返信|(?:{_SELLER_JA})(?:より|コメント)"
_WHEN = r"[ 　]*[(（]?(?:\d[\d\-/.年月日: ]{3,20}\d日?|\d+ ?\w{1,3}前)[)）]?"
_REPLY = re.compile(
    rf"(?P<open>[\[【(（<＜《〈「■◆●▼→↳][ 　]*)?(?:(?P<label>{_LABEL})|{_BARE_LABEL})"
    rf"(?:{_WHEN})?[ 　]*(?P<close>[:：\]】)）>＞》〉」]+|\r?\n|(?<=[ 　]))"
)
# Every label and turn has one of these, and few texts do. Each branch begins with a plain
# character, which makes the search many times quicker than one for a label.
LABEL_CUE = re.compile(
    "回[复覆復应應评評答]|答[复覆]|反[馈饋]|解[释釋]|返[信答事]|コメント|メッセージ|より[:：】\n]"
    "|Re(?:sponse|ply)| re(?:sponse|ply)|:|："
)
GREETING_CUE = re.compile("您|ござい")
# A whole conversation in one cell, with the speaker before each turn.
_TURN = re.compile(
    r"(?:^|(?<=[\s。！？|]))(?:\[[\d\-/: ]{4,20}\] ?)?(?:(?P<staff>客服|坐席|商家|[卖賣]家|店家"
    "|[机機]器人|オペレーター?|担当者?|スタッフ|店員|ショップ|Agent|OP)|客[户戶人]|[顾顧]客"
    r"|用[户戶]|[买買]家|[访訪]客|お客様|ユーザー|購入者|Customer|User|CU)(?:小\w|\d{1,6}"
    r"|[(（][^)）\n]{1,20}[)）])? ?[:：]"
)
_POLITE = re.compile("您|ござい|いたします|ください")
_MOST_LABELS = 20
_SEPARATORS = " \t\r\n　|｜/-—─="
_FOLLOW_UP = re.compile(
    r"[\[【(（]?(?:(?:[买買]家|用[户戶])?(?:\d+天[后後])?追(?:加[评評][论論价價]|[评評])|[补補]充[点點][评評]"
    rf"|追記)(?:[内內]容)?(?:{_WHEN})? *[:：\]】)）]"
)
# How a reply opens, and what else only the shop would say.
_GREETING = re.compile(
    r"(?<!\w)[亲親]{1,2}(?:[,，~～!！ ]|您好)"
    "|(?:尊敬|[亲親][爱愛])的.{0,4}(?:[顾顧宾賓贵貴住游旅]客|客[人户戶官]|用[户戶]|[贵貴][宾賓]"
    "|[会會][员員]|[买買]家)|感[谢謝]您的?(?:[对對]|[选選][择擇]|下榻|入住|光[临臨]|惠[顾顧]"
    "|[购購][买買]|支持|[评評点點反]|[宝寶][贵貴])|(?:ご(?:利用|来店|来館|宿泊|購入|注文|投稿|愛顧"
    "|滞在)|お(?:買い上げ|越し|選び|問い?合わ?せ)|レビュー|口コミ|クチコミ)[^。\n]{0,16}(?:ありがと"
    "|有り?難)うござい"
)
STAFF_PHRASE = re.compile(
    f"{_GREETING.pattern}|尊敬的|(?:感[谢謝]|[谢謝]{{2}})[您亲親]|[给給为為]您|[给給]亲|(?:期待"
    "|恭候|[欢歡]迎)[着著]?(?:[您亲親]|再次|下次)|祝[您亲親]|本店|小店[会會将將]|您的(?:支持"
    "|反[馈饋]|[认認]可|光[临臨]|[满滿]意|[宝寶][贵貴]|建[议議]|意[见見]|[评評点點]|好[评評]"
    "|[问問][题題])|我[们們](?:一定|[会會将將]|已)(?:[继繼][续續]|努力|改|加[强強]|不[断斷]"
    "|[尽盡]快|立即|[认認]真)|(?:非常|十分|深感|深表|很)(?:抱歉|歉意)|またの(?:ご|お越し)"
    "|心よりお待ち|申し訳(?:ござい|あり)ません|お詫び(?:申し|いた)|貴重なご意見|ご(?:指摘|評価"
    "|意見)|ご(?:迷惑|不便|不快|心配)[をな]|スタッフ一同|当(?:店|館|ホテル)|(?:努め|改善し"
    "|精進し)て(?:まい|参)り|(?i:thank you for your|thanks for your|we apologi[sz]e|we are sorry"
    "|dear (?:guest|customer))"
)


def is_reply(text: str) -> bool:
    """Whether a text with no label opens as a shop's reply, and goes on as one."""
    if not GREETING_CUE.search(text):
        return False
    greeting = _GREETING.search(text, 0, 80)
    # Only a name, or a few words such as この度は当店を, may stand before the greeting.
    if greeting is None or greeting.start() > (8 if "您" in text else 30):
        return False
    return bool(STAFF_PHRASE.search(text, greeting.end()))


def without_reply(text: str) -> str:
    """The customer's part of a cell: all before a reply, and any follow-up after it."""
    if not LABEL_CUE.search(text):
        return text
    text = _without_staff_turns(text)
    kept, start = [], 0
    for label in islice(_REPLY.finditer(text), _MOST_LABELS):
        if label.start() < start or not _begins_reply(text, label):
            continue
        kept.append(text[start : label.start()])
        follow_up = _FOLLOW_UP.search(text, label.end())
        start = follow_up.start() if follow_up else len(text)
    if not kept:
        return text
    parts = (
        part.rstrip(_SEPARATORS).removesuffix("<br>").strip() for part in [*kept, text[start:]]
    )
    return "\n".join(filter(None, parts))


def _without_staff_turns(text: str) -> str:
    turns = list(_TURN.finditer(text))
    ends = [*(turn.start() for turn in turns[1:]), len(text)]
    said = [(turn["staff"], text[turn.end() : end]) for turn, end in zip(turns, ends, strict=False)]
    by_staff = [words for staff, words in said if staff]
    # A review may go point by point, as in 客服：很热情, and then no customer is named.
    if not by_staff or (len(by_staff) == len(said) and not _POLITE.search(by_staff[0])):
        return text
    parts = [text[: turns[0].start()], *(words for staff, words in said if not staff)]
    return "\n".join(filter(None, map(str.strip, parts)))


def _begins_reply(text: str, label: re.Match[str]) -> bool:
    """Customers quote the seller too, in the middle of a sentence: 问了一下，客服回复：不能退."""
    before = text[max(label.start() - 20, 0) : label.start()]
    reply = text[label.end() : label.end() + 150].lstrip()
    if before.endswith(("，", ",", "、")) or reply.startswith(("“", "「", '"', "『")):
        return False
    is_apart = not before or not before[-1].isalnum() or bool(label["open"])
    is_closed = bool(label["close"])
    if (STAFF_PHRASE if is_closed else _GREETING).search(reply) or reply.startswith(
        ("您好", "你好")
    ):
        return is_apart or (is_closed and bool(label["label"]))
    if not label["label"] or not is_closed:
        return False
    is_dated = any(map(str.isdecimal, label[0]))
    is_own_line = before.rstrip(" 　").endswith(("\n", "\r", "\t", "|", "｜", "<br>"))
    return bool(label["open"]) or is_dated or (is_own_line and "客服" not in label[0])
