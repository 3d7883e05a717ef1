"""What stands in a customer's cell and is not theirs: a notice, markup, or a mark for no answer."""

import html
import re
from collections import Counter
from functools import lru_cache

from bushu.analysis.records.notices import NOTICE_CUE, any_of, fold, is_notice, resembles_notice
from bushu.datasets.text.normalise import normalise

_LONGEST_NOTICE, _MOST_LINES = 160, 50
_FEWEST_RECURRENCES = 3

_MARK = any_of(
    "空|空白|空值|空欄|已?[跳略]过|未(?:投稿|填写?|填答|作答|回答|答|选择?|提供|录入|記入|入力"
    "|選択)|無(?:回答(?:不明)?|記入|題)|回答(?:しない|せず)|拒答|系统缺失",
    "暂?无(?:内容|数据|标题|文本)|スキップ(?:済み?)?|非該当|(?:該当|回答|記入|入力|記載|選択肢"
    "|データ)(?:なし|無し)",
    "(?:受访者|答题者|用户)?(?:已?跳过|未(?:填写|作答|回答))(?:了?[此本该](?:问?题|项))?"
    "|[此本该][题项](?:跳过|未[填作]?[写答]?)",
    "n|na|nan|nat|nil|null|none|undefined|blank|empty|skip(?:ped)?|value|ref|notapplicable"
    "|untitled",
    "no(?:answer|response|comments?|data|title|negative|positive)|notanswered|deleted|removed",
    "respondentskippedthisquestion",
)
# In brackets these are a tool's. Bare, a customer wrote them.
_BRACKETED_MARK = any_of(
    "无|なし|無し|不适用|対象外|省略|略|缺失|欠損|已?删除|削除(?:済み?)?|非公開|非表示|已隐藏"
)
# One mark, perhaps repeated. Several kinds make an emoticon.
_FILLER = re.compile(r"[(\[]? ?(?:([\-‐-―−─ー_/\\.。,、…・*])(?: ?\1)*)? ?[)\]]?|-\d\d?(?:\.0)?")
_NON_ANSWER = any_of(
    "(?:暂时?|目前|都)?(?:无|没有?)(?:了|啦|意见|建议|其他|其它)?|同上",
    "(?:今のところ|今は)?(?:特に|とくに|特段|別に)?は?(?:なし|ナシ|無し?|ない|無い|ありません"
    "|ございません)(?:です)?",
    "上記?[とに]同じ|ノーコメント",
)

_MEDIA = any_of(
    r"[\[【(<](?:图片|照片|图像|语音|视频|小视频|影片|文件|档案|链接|位置|名片|表情包?|动画表情|贴图|红包|微信红包|转账|小程序"
    "|聊天记录|(?:商品|订单)?卡片|(?:语音|视频)通话|音乐|分享|写真|画像|動画|スタンプ|ファイル"
    r"|ボイスメッセージ|音声|アルバム|位置情報|連絡先|添付ファイル|image|photo|picture|video"
    r"|sticker|file|voice|audio|media omitted)(?:消息|讯息)?[\]】)>]",
    r"<(?:img|emoji)\b[^<>]*>"
    r"|\[cq:[^\]]*\]|https?://[!-~]+|^\S{1,80}\.(?:jpe?g|png|gif|heic|mp[34]|amr|pdf|docx?|xlsx?|zip)$",
)
_ATTACHMENT = re.compile(r"[\W\d秒]*|\s*\S+\.[a-z]\w{2,3}")
_SYSTEM_LINE = any_of(
    r'(?:"[^"]{1,30}"|我|你) ?拍了拍 ?(?:"|我|你|自己)',
    r"[\[【]系统(?:消息|提示|通知)[\]】]|系统(?:消息|通知):",
)
_MARKUP = re.compile(
    r"\s*(?:[\w-]{1,40}:\s*)?<(?:\?xml|msg|sysmsg|revokemsg|appmsg|voipmsg|voipinvitemsg)\b"
    r'|\{\s*"(?:msg)?type": ?"(?:image|sticker|file|voice|audio|video|location)"'
)
_QUOTING_REPLY = re.compile(r"<title>(?:<!\[CDATA\[)?([^<]*?)(?:\]\]>)?</title>")
_TRANSLATION = re.compile(
    r"[(（](?:Translated by Google|Google ?による翻訳|由 ?Google ?(?:提供)?翻[译譯]|Original|原文"
    r"|原始[评評][论論价價])[)）]"
)
_FOLLOW_UP = re.compile(r"[\[【]追|追(?:加[评評][论論价價]|[评評]) ?[:：]")
_FIRST_SENTENCE = re.compile(r"[^。！!\s]{6,60}[。！!\s]+")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_HAN_OR_KANA = re.compile("[ぁ-ヶ一-鿿]")
# Markup, and every mark, begins like this.
MARK_START = re.compile("[^ぁ-鿿]|[空跳略暂暫拒系用未无無非已该該此本受答回記入選スデー・].{0,10}$")


def without_placeholders(cell: str) -> str:
    """What is left for the customer's own, which is the whole cell nearly always."""
    if _MARKUP.match(cell):
        # WeChat wraps a message that quotes another.
        title = _QUOTING_REPLY.search(cell) if "<refermsg" in cell else None
        return html.unescape(title[1]) if title else ""
    if "Google" in cell and (versions := _TRANSLATION.split(cell, 2))[1:]:
        readable = [each.strip() for each in versions if _HAN_OR_KANA.search(each)]
        return readable[0 if versions[0].strip() else -1] if readable else cell
    if len(cell) <= _LONGEST_NOTICE and MARK_START.match(cell) and _is_mark(cell):
        return ""
    if not (cell.isascii() or NOTICE_CUE.search(cell)):
        return cell
    if _is_notice(cell):
        return ""
    lines = list(
        filter(None, map(str.strip, _FOLLOW_UP.sub(r"\n\g<0>", cell).split("\n", _MOST_LINES)))
    )
    kept = list(map(_without_notice, lines))
    return cell if kept == lines else "\n".join(filter(None, kept))


def recurring_notices(cells: list[str]) -> set[str]:
    """The cells that several rows have word for word, and that read like a notice."""
    recurring = (cell for cell, rows in Counter(cells).items() if rows >= _FEWEST_RECURRENCES)
    return {
        cell
        for cell in recurring
        if len(cell) <= _LONGEST_NOTICE
        and without_placeholders(cell) == cell
        and resembles_notice(_letters(fold(normalise(cell))))
    }


def is_non_answer(text: str) -> bool:
    """A customer's own way of saying nothing, such as 无 or 特になし."""
    return len(text) < 16 and _is_non_answer(text)


@lru_cache(maxsize=4096)
def _is_non_answer(text: str) -> bool:
    return bool(_NON_ANSWER.fullmatch(_letters(fold(normalise(text)))))


def _without_notice(line: str) -> str:
    """A follow-up may stand after the notice that the first review was empty."""
    first = _FIRST_SENTENCE.match(line)
    for part in (line, first[0] if first else ""):
        if NOTICE_CUE.search(part) and _is_notice(part):
            return line[len(part) :]
    return line


def _is_notice(line: str) -> bool:
    return len(line) <= _LONGEST_NOTICE and _is_short_notice(line)


@lru_cache(maxsize=4096)
def _is_short_notice(line: str) -> bool:
    text = fold(normalise(line))
    return bool(_SYSTEM_LINE.match(text)) or is_notice(_letters(text))


@lru_cache(maxsize=4096)
def _is_mark(cell: str) -> bool:
    text = fold(normalise(cell))
    key = _letters(text)
    return bool(
        not text
        or _FILLER.fullmatch(text)
        or _MARK.fullmatch(key)
        or (text[0] in "([【<" and _BRACKETED_MARK.fullmatch(key))
        or (_MEDIA.search(text) and _ATTACHMENT.fullmatch(_MEDIA.sub("", text)))
    )


def _letters(folded: str) -> str:
    return _NOT_A_LETTER.sub("", folded)
