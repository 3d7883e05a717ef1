"""What a column's heading says of its words: whose they are, and whether they answer a question."""

import re

from bushu.tables.detect import names
from bushu.tables.detect.content import holds_sentences, mostly, repeats
from bushu.tables.detect.names import any_word, name_key
from bushu.tables.replies import STAFF_PHRASE, without_reply
from bushu.tables.table import Table

MOST_QUESTIONS = 50
_LONGEST_NAME = 20  # a longer heading is a question, and may mention anything

_BODY = r"(?:[内內]容|本文|文|欄|コメント|text|content|body)?\d*$"
_SHOP = "(?:owner|seller|shop|store|merchant|developer|hotel|host|agent|staff|management|business)"
_SHOP_JA = any_word("""
    ショップ ストア 店舗? 宿 ホテル 施設 サロン オーナー 出品者 運営 デベロッパー? 担当者? スタッフ
    弊社 当社 会社
""").pattern
_BY_STAFF = any_word(rf"""
    repl(?:y|ies) resolution internalnotes? responsefrom\w+ {_SHOP}s?(?:response|answer|note)s?
    回[复覆復应應] 答[复覆] 解[释釋]
    (?:客服|店[长長]|[领領][导導]|主管|[审審][核批]|部[门門])意[见見]
    (?:商家|[卖賣]家|店家|掌[柜櫃]|客服|坐席|官方|[内內]部)的?(?:留言|[备備][注註]|[说說]明|回答)
    (?:[处處]理|跟[进進]|解[决決]|整改|回[访訪])(?:[结結]果|意[见見]|情[况況]|[记記][录錄]|方案)
    [处處]理[内內]容 措施 返信 返答 対応(?:内容|結果|履歴|メモ|記録|コメント|策) 防止策
    (?:{_SHOP_JA})側?(?:から|より)の?(?:コメント|メッセージ|お?返事|お礼|一言)
    (?:{_SHOP_JA})側?(?:から)?の?(?:ご?回答|メモ)
    (?:担当者|オペレーター?|社内|管理者|ショップ|ストア|店[舗長]|オーナー|出品者)(?:コメント|備考)
    (?:オペレーター?|社内|管理者|店長)メモ
""")
_STAFF = re.compile(f"(?:{_BY_STAFF.pattern}){_BODY}")
TITLE = re.compile(
    "^(?P<of_review>review|comment|feedback|[评評点點][论論价價评評]|反[馈饋]|投[诉訴]|留言"
    "|レビュー|口コミ|クチコミ|コメント|投稿|評価)?の?(?:title|headline|subject|summary"
    "|[标標][题題]|主旨|タイトル|件名|題名|見出し)$"
)
FOLLOW_UP = re.compile(
    "(?:追[评評记記]|(?:追加|[补補]充|二次|再次)の?(?:[评評点點][论論价價评評]|レビュー|コメント"
    "|口コミ|[内內]容)|(?:append(?:ed)?|additional|followup|after)(?:user)?(?:review|comment"
    f"|feedback|content)s?){_BODY}"
    "|^(?:append|followup|追加)$"
)
# A question that is answered in one's own words, if only with a noun.
OPEN_QUESTION = any_word("""
    意[见見] 建[议議] 感想 感受 心得 看法 想法 要望 提案 不[満满滿] 不便 改[善进進] 不足
    [优優缺][点點] [长長短]所 吐槽 苦情 メリット 自由(?:記述|回答|記入|欄) お気[づ付]き お聞かせ
    [たるいな](?:点|ところ|所|こと|事|もの) 的(?:地方|方面|部分|一?[点點]) 之[处處] [满滿]意[点點]
    満足点 最(?:[满滿]意|喜[欢歡]) ^(?:pros?|cons?|liked?)$ dislike improve suggestion opinion
    (?:posi|nega)tive(?:review|comment|text) didyoulike ^[正负負]面的?[评評点點]
""")
REASON = re.compile("理由|原因|[为為]什[么麼]|なぜ|why|reason")
# Any question, which may as well ask for a choice, an age or a name.
_QUESTION = any_word(r"""
    ^(?:q|sq|問|設問|質問|第)\d ください 下さい [でま]すか でしたか ましたか について [请請您] 哪
    什[么麼] 如何 怎[么麼样樣] ^(?:what|how|please|tellus) その他 其[他它] 補足 [补補]充
""")
_QUESTION_END = re.compile(
    "(?:[?？点點か]|ください。?|理由|原因|の内容|もの|こと|ところ|地方|方面)$"
)
_ASKS_QUESTIONS = re.compile(
    "(?:question|設問|質問|[问問][题題]|[题題][目干])(?:文|名|[内內]容|項目|text|title)?"
)


def is_question(heading: str) -> bool:
    key = name_key(heading)
    return key not in names.TEXT and bool(
        OPEN_QUESTION.search(key)
        or REASON.search(key)
        or _QUESTION.search(key)
        or re.search("[?？]", heading)
    )


def is_named_as_staff(table: Table, column: int) -> bool:
    key = name_key(table.wording(column))
    return bool(_STAFF.search(key)) and not re.search("[您请請]|ください", key)


def is_staff(table: Table, column: int) -> bool:
    """Whether the shop wrote this column, by its heading or by nearly every cell's courtesies."""
    if is_named_as_staff(table, column):
        return True
    cells = [without_reply(cell[:500]) for cell in list(dict.fromkeys(table.values(column)))[:50]]
    return 5 * sum(not cell or bool(STAFF_PHRASE.search(cell)) for cell in cells) > 4 * len(cells)


def is_named_as_other(table: Table, column: int) -> bool:
    """The last known word decides: "user_feedback" is a text, and "review_title" is not."""
    key = name_key(table.wording(column))
    others = [match.end() for match in names.PART_OF_OTHER.finditer(key)]
    if not others or (len(key) > _LONGEST_NAME and holds_sentences(table.values(column))):
        return False
    if OPEN_QUESTION.search(key, others[-1]):
        return False
    return bool(names.REPLY.search(key)) or not names.PART_OF_TEXT.search(key, others[-1])


def names_questions(table: Table, column: int) -> bool:
    """Whether each cell is the question that its row answers, as in a survey in long form."""
    values = table.values(column)
    distinct = list(set(values))
    if not repeats(values) or len(distinct) > MOST_QUESTIONS:
        return False
    key = name_key(table.header[column])
    if _ASKS_QUESTIONS.fullmatch(key):
        # 问题 also means a fault, and then heads categories or complaints.
        return key[0] not in "问問" or mostly(distinct, is_question)
    if key in names.TEXT or is_question(table.wording(column)) or names.PART_OF_TEXT.search(key):
        return False
    return len(distinct) > 1 and all(is_question(q) and _QUESTION_END.search(q) for q in distinct)
