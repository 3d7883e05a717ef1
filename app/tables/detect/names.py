"""What back offices and survey tools call their columns, in Chinese, Japanese and English."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import chain, count


def name_key(name: str) -> str:
    """A column's name without its case, width, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name[:200]).casefold())


def unused_names(wanted: Iterable[str], existing: Iterable[str]) -> list[str]:
    """Each wanted name, with a number added if a column has it already."""
    taken = {name.strip().casefold() for name in existing}
    chosen = []
    for name in wanted:
        spellings = chain([name], (f"{name}_{number}" for number in count(2)))
        chosen.append(next(new for new in spellings if new.casefold() not in taken))
        taken.add(chosen[-1].casefold())
    return chosen


def _names(words: str) -> frozenset[str]:
    return frozenset(words.split())


def any_word(words: str) -> re.Pattern[str]:
    """One pattern for all those that are set apart by white space."""
    return re.compile("|".join(words.split()))


TEXT = _names("""
    text texts review reviews reviewtext reviewbody reviewcontent comment comments commenttext
    content contents body sentence message feedback tweet
    文本 正文 内容 內容 评论 評論 评论内容 評論內容 评价内容 評價內容 评语 評語 点评 點評 点评内容
    留言 留言内容 留言內容 反馈 反馈内容 回饋 意见 意見 句子 初评 初评内容
    テキスト 本文 文 文章 レビュー レビュー本文 レビュー内容 コメント 口コミ クチコミ 感想 ご意見
    ご感想 自由記述 自由回答
""")
PLAINLY_TEXT = _names("text 文本 テキスト")
PART_OF_TEXT = any_word("""
    text review comment content feedback message 文本 正文 内容 內容 评论 評論 评价 評價 点评 留言
    反馈 意见 意見 建议 建議 テキスト 本文 レビュー コメント 口コミ クチコミ 感想 記述 要望 の声
""")
# Of those, the ones that say that a customer wrote it. "Content" and "message" may be anyone's.
CUSTOMERS_TEXT = any_word("""
    review feedback complaint 评论 評論 评价 評價 点评 點評 初评 初評 投诉 投訴 原话 原話 之声
    レビュー 口コミ クチコミ の声 問い?合わ?せ (?:customer|user|guest|buyer)s?(?:comment|message)
    (?:[买買]家|[顾顧]客|客[户戶人]|用[户戶]|お客様)[的の]?(?:留言|反[馈饋]|描述|[备備][注註]|コメント)
""")
# Columns of words that stand beside the text: who, where, which product, the shop's reply.
PART_OF_OTHER = any_word("""
    name author user reviewer address url title reply product$ ^id$ ^sku ^prediction ^flags
    ^evidence 名$ 名称 名稱 名前 昵称 暱稱 人$ 者$ 用户$ 地址 住所 标题 標題 タイトル 回复 回覆 返信
    商品$ 产品$ 规格 店铺$ 门店$ 店舗$ ネーム 类型$ 状态$ 型番 宝贝$
    [账帐帳][号號]$
""")
TITLE = _names("title 标题 標題 タイトル")
REMARKS = _names("note notes remark remarks memo 备注 備註 備考 メモ")
REPLY = any_word("reply 回复 回覆 返信")

LABEL = _names("label labels target gold truelabel 标签 標籤 标注 標註 ラベル 正解 正解ラベル")
SENTIMENT = _names("sentiment polarity 情感 情感倾向 情感标签 情绪 情緒 极性 感情 極性 ポジネガ")
CATEGORY = _names("""
    class category topic intent 类别 類別 分类 分類 类型 類型 主题 主題 意图
    カテゴリ カテゴリー クラス 種別 区分 判定
""")
RATING = _names("""
    rating ratings star stars starrating score 评分 評分 星级 星級 打分 评价 評價 评价等级 评级 評級
    評価 星 星の数 点数 評点 満足度 满意度 滿意度 おすすめ度
""")
ANY_LABEL = LABEL | SENTIMENT | CATEGORY | RATING
KNOWN = TEXT | ANY_LABEL | _names("id date title 编号 序号 订单号 日期 标题 番号 日付 タイトル")
