"""The column of a chat or help-desk log that says who speaks."""

import re
from collections.abc import Callable
from functools import lru_cache

from bushu.analysis.records.columns import Column
from bushu.core.messages import Listed, Message, Notify
from bushu.tables import Row, Table
from bushu.tables.detect.names import name_key

# Under these headings the cells are people, so one that is staff needs no customer beside it.
_SPEAKER = re.compile(
    "(?:speaker|sender|from|author|talker|[发發](?:言|送|信)[人者方]|[说說][话話]人|消息[来來]源"
    "|送信[者元]|発言者|発話者|話者|差出人|投稿者)(?:type|role|name|[类類]型|角色|身份|名[称稱]?"
    "|[昵暱][称稱]|タイプ|種別|区分)?|nick(?:name)?|[昵暱][称稱]"
)
# These may as well head an employee's job, or what a complaint is about.
_ROLE = re.compile(
    "role|type|side|party|who|user|角色|身[份分]|[类類][型别別]|[来來]源|対象|種別|区分|タイプ|役割"
    "|立場|属性|ロール|[名者人方]$"
)
_DIRECTION = re.compile(
    "direction|(?:消息|[讯訊]息)?方向|收[发發](?:[类類]型)?|送受信(?:区分|種別)?"
)
_OUTGOING = re.compile("out(?:bound|going)?|sent|send|[发發][送出]?|送信")
_IS_STAFF = re.compile(
    "is(?:send(?:er)?|self|fromme|staff|agent|seller|owner|admin|operator|outgoing)|from(?:me|agent"
    "|staff)|是否(?:为|為)?(?:客服|商家|[卖賣]家|本人|自己|官方)(?:[发發]送|回[复覆]|消息)?"
)
_TRUE = re.compile("10?|true|yes|y|是|はい")
_STAFF = re.compile(
    r"(?:\w{0,8}(?:客服|坐席|座席|[专專][员員])|\w{0,12}(?:旗[舰艦]店"
    r"|[专專][卖賣营營]店))(?:[小阿]\w|\w{0,3}\d+号?|[a-z]|人[员員]|回[复覆])?"
    r"|\w{0,12}(?:旗[舰艦]店|[专專][卖賣营營]店)\w{1,6}|商家|[卖賣]家|店家|店[员員长長主铺]"
    r"|掌[柜櫃]|官方|[员員]工|工作人[员員]|管理[员員者]|小[编編]|[销銷]售|[导導][购購]|售[前后後]"
    r"|人工|[机機]器人|智能助[手理]|自[动動]回[复覆]|我方|(?:オペレーター?|スタッフ|担当者?"
    r"|エージェント|(?:カスタマー)?サポート(?:担当|センター)?|店員)\w{0,4}"
    "|店舗|ショップ|ストア|出品者|運営|事務局|弊社|当社|自社|応対者|対応者|(?:チャット)?ボット"
    r"|自動応答|応答メッセージ|アカウント|(?:support|human)?(?:agent|staff|operator|op|cs|admin"
    r"|support|seller|assistant|(?:chat)?bot)\d*"
    "|account|shop|merchant|owner|teammate|customerservice"
)
_SYSTEM = re.compile("system|系[统統](?:消息|通知|提示)?|システム(?:メッセージ|通知)?")
# As a type, a bare "system" may be what a complaint is about.
_SYSTEM_MESSAGE = re.compile("systemmessage|系[统統](?:消息|通知|提示)|システム(?:メッセージ|通知)")
_CUSTOMER = re.compile(
    r"(?:客[户戶人]?|[顾顧]客|[用][户戶]|[买買]家|[访訪]客|[游遊]客|消[费費]者|[会會][员員]|使用者"
    r"|[对對]方|お客(?:様|さま)|ユーザー?|エンドユーザー?|カスタマー|利用者|購入者|訪問者|相談者"
    r"|ゲスト|customer|(?:end)?user|visitor|client|buyer|guest|contact|requester|cu)[a-z]?\d*"
)
_KIND = re.compile(
    "(?:msg|message|local)?type(?:name)?|(?:消息|[讯訊]息)[类類]型|メッセージ(?:タイプ|種別)"
)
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
    if not (_SPEAKER.fullmatch(key) or _ROLE.search(key) or len(cells) <= 3):
        return None
    staff = {cell for cell in cells if _by_name(cell)}
    customers = {cell for cell in cells if _CUSTOMER.fullmatch(name_key(cell))}
    if _SPEAKER.fullmatch(key):
        return _by_name if customers or staff < cells and staff else None
    return _by_name if staff and customers and 3 * len(staff | customers) > 2 * len(cells) else None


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
