"""The column of a chat or help-desk log that says who speaks."""

import re
from collections.abc import Callable
from functools import lru_cache

from bushu.analysis.records.columns import Column
from bushu.core.messages import Listed, Message, Notify
from bushu.tables import Row, Table
from bushu.tables.detect.names import any_word, name_key

_WHO = (
    "(?:speaker|sender|from|talker|[发發][言送信][人者方]|[说說][话話]人|消息[来來]源"
    "|送信[者元]|発言者|発?話者|差出人|author|投稿者)"
)
# Under these headings the cells are people, so one that is staff needs no customer beside it.
_SPEAKER = any_word(f"""
    {_WHO}(?:type|role|[类類]型|角色|身份|タイプ|種別|区分)? {_WHO}(?:name|名[称稱]?|[昵暱][称稱])
    nick(?:name)? [昵暱][称稱]
""")
# These may as well head an employee's job, or what a complaint is about.
_ROLE = any_word("""
    role type side party who user 角色 身[份分] [类類][型别別] [来來]源 種別 区分 タイプ 役割 立場
    属性 ロール [名者人方]$
""")
# A buyer or a seller may be named as the one who is addressed, rated or at fault.
_NOT_THE_SPEAKER = any_word("""
    receiv recipient ^to target fault liab 接收 收件 [对對]象 [责責]任 承[担擔] [发發]起 被 受信者
    宛 対象 原因
""")
_DIRECTION = any_word("direction (?:消息|[讯訊]息)?方向 收[发發](?:[类類]型)? 送受信(?:区分|種別)?")
_OUTGOING = any_word("out(?:bound|going)? sent send [发發][送出]? 送信")
_IS_STAFF = any_word("""
    is(?:send(?:er)?|self|fromme|staff|agent|seller|admin|operator|outgoing) from(?:me|agent|staff)
    是否[为為]?(?:客服|商家|[卖賣]家)(?:[发發]送|消息)? 是否(?:本人|自己)[发發]送
""")
_TRUE = any_word("10? true yes y 是 はい")
_STAFF = any_word(r"""
    \w{0,8}(?:客服|[坐座]席|[专專][员員])(?:[小阿]\w|\w{0,3}\d+号?|[a-z]|人[员員]|回[复覆])?
    \w{0,12}(?:旗[舰艦]店|[专專][卖賣营營]店)\w{0,6}
    商家 [卖賣]家 店家 店[员員长長主铺] 掌[柜櫃] 官方 [员員]工 工作人[员員] 管理[员員者] 小[编編]
    [销銷]售 [导導][购購] 售[前后後] 人工 [机機]器人 智能助[手理] 自[动動]回[复覆] 我方
    (?:オペレーター?|スタッフ|担当者?|エージェント|(?:カスタマー)?サポート|店員)\w{0,4}
    店舗 ショップ ストア 出品者 運営 事務局 弊社 当社 自社 応対者 対応者 (?:チャット)?ボット
    自動応答 応答メッセージ アカウント account shop merchant owner teammate customerservice
    (?:support|human)?(?:agent|staff|operator|op|cs|admin|support|seller|assistant|(?:chat)?bot)\d*
""")
_CUSTOMER = any_word(r"""
    (?:客[户戶人]?|[顾顧访訪游遊]客|用[户戶]|[买買]家|消[费費]者|[会會][员員]|使用者|[对對]方)[a-z]?\d*
    (?:お客(?:様|さま)|(?:エンド)?ユーザー?|カスタマー|利用者|購入者|訪問者|相談者|ゲスト)[a-z]?\d*
    (?:customer|(?:end)?user|visitor|client|buyer|guest|contact|requester|cu)[a-z]?\d*
""")
_SYSTEM = any_word("system 系[统統](?:消息|通知|提示)? システム(?:メッセージ|通知)?")
# As a type, a bare "system" may be what a complaint is about.
_SYSTEM_MESSAGE = any_word("systemmessage 系[统統](?:消息|通知|提示) システム(?:メッセージ|通知)")
_KIND = any_word("""
    (?:msg|message|local)?type(?:name)? (?:消息|[讯訊]息)[类類]型 メッセージ(?:タイプ|種別)
""")
_WECHAT_SYSTEM_TYPES = ("10000", "10002")

Reading = Callable[[str], str | None]


class Speakers:
    """Tells the turns of staff by who speaks, and the program's own by the type of message."""

    def __init__(self, table: Table, notify: Notify) -> None:
        others = [index for index in range(len(table.header)) if index not in table.text_columns]
        kinds = [index for index in others if _KIND.fullmatch(name_key(table.header[index]))]
        self._columns: list[tuple[Column, Reading]] = [(Column(table, c), _by_kind) for c in kinds]
        readings = {index: reading for index in others if (reading := _reading_of(table, index))}
        if not readings:
            return
        # A column of roles is surer than one of names.
        index = min(readings, key=lambda column: len(set(table.values(column))))
        self._columns.append((Column(table, index), readings[index]))
        if speakers := list(filter(readings[index], dict.fromkeys(table.values(index)))):
            notify(
                Message(
                    "{source}: the speaker is in {columns}, and the turns of {speakers} are not "
                    "a customer's.",
                    source=table.source,
                    columns=table.choices([index]),
                    speakers=Listed(speakers, 5),
                )
            )

    def left_out(self, rows: list[Row], reasons: list[str | None]) -> list[str | None]:
        """`reasons`, with one added for each other row that is no customer's turn."""
        for column, reading in self._columns:
            cells = column.cells(rows)
            reasons = [own or reading(cell) for own, cell in zip(reasons, cells, strict=True)]
        return reasons


def _reading_of(table: Table, column: int) -> Reading | None:
    key = name_key(table.header[column])
    cells = set(table.values(column))
    if _IS_STAFF.fullmatch(key) or _DIRECTION.fullmatch(key):
        reading = _by_flag if _IS_STAFF.fullmatch(key) else _by_direction
        # Where every row is marked alike, the mark means something else.
        return reading if len(cells) <= 3 and not all(map(reading, cells)) else None
    is_speaker = _SPEAKER.fullmatch(key)
    if _NOT_THE_SPEAKER.search(key) or not (is_speaker or _ROLE.search(key) or len(cells) <= 3):
        return None
    staff = {cell for cell in cells if _by_name(cell)}
    customers = {cell for cell in cells if _CUSTOMER.fullmatch(name_key(cell))}
    are_roles = customers and 3 * len(staff | customers) > 2 * len(cells)
    if not is_speaker:
        return _by_name if are_roles and staff else None
    # Among many reviewers, one may have the nickname 店长. Staff in a log speak often.
    values = table.values(column)
    speaks_often = len(values) <= 10 * sum(value in staff for value in values) and staff < cells
    return _by_name if are_roles or speaks_often else None


@lru_cache(maxsize=4096)
def _by_name(cell: str) -> str | None:
    # An agent's name may follow the role, as in 客服-小王 or オペレーター(佐藤).
    keys = name_key(cell), name_key(re.split(r"[-_:：(（/\s]", cell)[0])
    if _SYSTEM.fullmatch(keys[0]):
        return "placeholder"
    return "staff" if any(map(_STAFF.fullmatch, keys)) else None


@lru_cache(maxsize=16)
def _by_flag(cell: str) -> str | None:
    return "staff" if _TRUE.fullmatch(name_key(cell)) else None


@lru_cache(maxsize=16)
def _by_direction(cell: str) -> str | None:
    return "staff" if _OUTGOING.fullmatch(name_key(cell)) else None


@lru_cache(maxsize=256)
def _by_kind(cell: str) -> str | None:
    is_system = cell in _WECHAT_SYSTEM_TYPES or _SYSTEM_MESSAGE.fullmatch(name_key(cell))
    return "placeholder" if is_system else None
