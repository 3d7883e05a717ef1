"""Only the customers' words are counted, and none of them is lost."""

import csv
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from bushu import suggest
from bushu.analysis.records.languages import languages
from bushu.analysis.records.reader import RecordOptions
from bushu.analysis.records.repeats import SeenHashes
from bushu.analysis.records.sources import Source
from bushu.core.errors import BushuError
from bushu.core.messages import Option
from bushu.tables import ReadOptions, as_texts
from bushu.tables.extending import text_rows
from bushu.tables.table import batches

ZH = ["汤很鲜，下次还来", "等位太久了", "分量不够吃", "服务员很热情", "包装破了，汤洒了"]
ZH_MORE = ["用了两周就坏了", "颜色和图片不一样", "比想象中的小很多", "客服一直不理人", "还是很好用"]
JA = [
    "電池の持ちが悪くて困ります",
    "軽くて持ちやすいです",
    "説明書が読みにくい",
    "色が写真と違った",
    "音がとても静かでした",
]
JA_MORE = [
    "駐車場が狭かった",
    "案内を増やしてほしい",
    "風呂がぬるかったです",
    "朝食が冷めていた",
    "壁が薄くて眠れない",
]
REPLIES = [
    f"{name}様、ご利用ありがとうございます。またのお越しをお待ちしております。"
    for name in "林森岡原谷"
]
LONG = "这家店的东西质量特别差，客服态度也不好，退货还要自己出运费，大家千万不要买"


def read(*tables, notes=None, text_column=None, **options):
    """The records of tables, each a dict of columns or a path, in batches of three rows."""
    records, reader = [], None
    notify = (lambda _: None) if notes is None else (lambda note: notes.append(str(note)))
    for data in tables:
        data = pd.DataFrame(data) if isinstance(data, dict) else data
        source = Source(data, "", ReadOptions(text_column))
        with source.open(notify) as (table, _):
            reader = source.reader(table, RecordOptions(**options), notify, reader)
            for batch in batches(table.rows, 3):
                records += reader.read(text_rows(table, batch)).items
    return records


def reasons(*tables, **options):
    return [record.left_out for record in read(*tables, **options)]


def answers(record):
    return {each.question: record.text[each.start : each.end] for each in record.answers}


def lines(text):
    return [cell.strip() for line in text.strip().splitlines() for cell in line.split(" | ")]


PLACEHOLDERS = lines("""
    转发微博 | 分享图片 | 此則評論沒有內容
    此用户没有填写评价。 | 评价方未及时做出评价,系统默认好评! | 15天内买家未作出评价 | 系统默认评论
    默认好评 | 此用户未及时填写评价内容，系统默认好评！ | 您没有填写内容，默认好评
    该用户觉得商品很好，给出了5星好评 | 用户未点评，系统默认好评。 | 该用户暂无文字评价
    该顾客只打了分，没有留下评论 | 该用户觉得不错 | 仅评分 | 这个人很懒，什么都没留下
    用户超时未评，系统自动给出五星 | 该会员未留下任何文字 | 暂无评价 | 无评论内容
    此用戶沒有留下評論 | 買家未在期限內評價，系統預設好評 | 這位客人沒有留下評語 | 此使用者只有評分
    系統自動評價 | 该评论已被删除 | 抱歉，该内容已被作者删除 | 此评价因违反社区规范已被隐藏
    該評論已被系統折疊 | 评论审核中 | 此則留言已遭移除 | 该评价涉嫌广告，已被屏蔽 | 评价内容已隐藏
    该用户已注销 | 此条评论不予展示 | コメントなし | （コメントはありません）
    レビュー本文はありません。 | 評価のみ | 星のみの評価です | 本文未入力
    このユーザーはコメントを残していません | 評価のみの投稿です
    このクチコミにはコメントがありません | ユーザーはクチコミを書かずに評価のみを残しました
    購入者からのコメントはありません | 写真のみの投稿 | このレビューは削除されました
    この口コミはガイドライン違反のため非表示になっています。 | 削除されたコメントです
    投稿者により削除されました | この投稿は現在審査中です | 期限を過ぎたため、自動的に評価されました
    This review has been removed. | The user didn't write a review, and has left just a rating.
    (空) | （跳过） | (跳過) | 未填写 | 未作答 | 無回答 | 未回答 | (未記入) | （なし） | 該当なし
    回答なし | スキップ | N/A | n/a | NULL | #N/A | nan | - | —— | / | 。 | ... | -3 | -99 | ー
    No Negative | 受访者跳过了此问题 | [图片] | [圖片][圖片] | [语音] 5" | [动画表情] | [スタンプ]
    [写真] | 【文件】 报价.pdf | IMG_0042.jpg | https://example.com/a.png
    <msg><img length="5"/></msg> | <?xml version="1.0"?><msg><location x="1"/></msg>
    "阿芳" 撤回了一条消息 | 對方已收回訊息 | "阿芳" 拍了拍我 | 你已添加了阿芳，现在可以开始聊天了。
    通话时长 00:35 | 林がメッセージの送信を取り消しました | スタンプを送信しました | ☎ 通話時間 1:05
    会话已结束 | [系统消息]访客离开
""")
OPINIONS = lines("""
    系统默认好评，其实质量很差 | 习惯性好评 | 好评 | 五星好评 | 非常满意 | 差评 | 不予评价
    无法评价 | 没有内容 | 我的评价被删除了 | 评论被隐藏了，心虚吧 | 差评都不显示 | 这个客人没素质
    不适用 | 用手拍了拍就掉毛 | 客服直接退出了会话 | 没有好评 | 一星都不想给 | 没有图片好看
    只给一星 | 没有满意的 | 商品没有收到 | 没收货 | 系统很卡 | 系统自动确认收货了 | 没有按时
    回答不了我的问题 | [图片]收到就是碎的 | [赞] | <p>很好用</p>
    此用户没有填写评价，但我要说太差了 | 内容无法显示 | 消息不能查看 | 没有评价的那么好
    只看评论就买了 | コメントが表示されません | レビューが投稿できない | 内容がない
    説明の記載がありません | 写真だけ立派 | メッセージを送信できません | 勝手に削除されました
    レビューほどではない | 評価は星3つです | 空が綺麗 | この口コミは嘘だと思います
    回答がありません | 自動で投稿されて困る | 写真が削除されました | 无 | 没有 | 特になし | なし
    同上 | 666 | 👍 | ok | very good | (^_^) | -_- | ??? | Wi-Fi | PayPay | 0 | ◎
""")


def test_notices_and_marks_are_left_out_and_keep_their_text():
    records = read({"text": [*PLACEHOLDERS, *ZH]})[: len(PLACEHOLDERS)]
    assert [record.text for record in records if record.left_out != "placeholder"] == []
    assert [record.text for record in records] == PLACEHOLDERS


def test_an_unknown_notice_is_told_by_its_recurring():
    notices = [
        "这位客官行色匆匆，一个字也没写",
        "このクチコミは事務局の判断で現在ご覧いただけません",
    ]
    opinions = [
        "系统默认好评，其实很差",
        "评论功能没法用",
        "用户体验很好，给五星",
        "レビューが書けません",
    ]
    found = reasons({"text": (notices + opinions) * 3})
    assert found == (["placeholder"] * 2 + [None] * 4) * 3


def test_a_chat_programs_own_lines_are_told_by_their_type():
    table = {"Type": [1, 10000, 1], "StrContent": [ZH[0], "你领取了阿芳的红包", ZH[1]]}
    assert reasons(table) == [None, "placeholder", None]


def test_a_customer_who_uses_the_same_words_is_counted():
    records = read({"text": OPINIONS})
    assert [record.text for record in records if record.left_out] == []
    assert [record.text for record in records] == OPINIONS


@pytest.mark.parametrize(
    ("cell", "own"),
    [
        ("漏水\n商家回复：好的", "漏水"),
        ("漏水 掌柜回复:亲，非常抱歉给您带来不便", "漏水"),
        ("漏水【賣家回覆】已補寄", "漏水"),
        ("漏水[掌柜解释]已补发", "漏水"),
        ("很吵酒店回复2025年3月1日：已经换了窗户", "很吵"),
        ("很吵。\r\n業主回應 (2 週前)\r\n感謝您的建議", "很吵。"),
        ("很吵 | 回复：尊敬的客人，我们会改进", "很吵"),
        ("很吵<br>商家回复：已处理", "很吵"),
        ("漏水\n商家回复：已补发\n追评：补发的也漏", "漏水\n追评：补发的也漏"),
        ("狭い\n\nショップからのコメント\n今後ともよろしくお願いします", "狭い"),
        ("狭い。【宿からの返信】改善します", "狭い。"),
        ("狭い オーナーからの返信: ご来店ありがとうございました", "狭い"),
        ("狭い\n■店舗より：この度は申し訳ございません", "狭い"),
        ("落ちる\nDeveloper Response: fixed in 2.1", "落ちる"),
        ("客户：还没发货\n客服：马上安排\n客户：太慢了", "还没发货\n太慢了"),
        ("お客様: 届かない オペレーター: 確認します", "届かない"),
        ("漏水\n卖家：亲，给您补发", "漏水"),
        ("物流：很快\n客服：不理人", None),
        ("漏水 商家回复：已补发", "漏水"),
        (f"狭い\n\n{REPLIES[0]}", "狭い"),
        ("漏水\n亲，感谢您的支持，欢迎再次光临", "漏水"),
        ("漏水。商家回复：亲，这是正常的哦。气死", None),
        ("“尊敬的客户，感谢您的询问”，每次都这一句", None),
        ("问了半天，客服回复：不能退。太差了", None),
        ("商家回复：不退不换。真是无语", None),
        ("商家回复很快，态度好", None),
        ("我说漏水，商家回复：亲，这是正常的哦。气死", None),
        ("坏了\n客服回复：“亲，不能退”，差评", None),
        ("ショップからの返信がなくて困った", None),
        ("ショップからの返信 が遅い。申し訳ありませんの一言もない", None),
    ],
)
def test_a_reply_in_the_cell_is_cut_for_every_command(cell, own):
    table = {"id": [1, 2], "text": [cell, ZH[0]]}
    assert read(table)[0].text == as_texts(pd.DataFrame(table))[0] == (own or cell)


@pytest.mark.parametrize(
    ("cell", "own"),
    [
        ("此用户没有填写评价。\n追评：三天就坏了", "追评：三天就坏了"),
        ("系统默认好评！ 其实三天就坏了", "其实三天就坏了"),
        ("太小了[追评]此用户未填写评价内容", "太小了"),
        (
            "<msg><appmsg><title>还没发货吗</title><refermsg>好</refermsg></appmsg></msg>",
            "还没发货吗",
        ),
        ("(Google による翻訳) 部屋が狭い\n\n(原文)\n방이 좁아요", "部屋が狭い"),
        ("部屋が狭い\n\n(Translated by Google)\nThe room is small", "部屋が狭い"),
    ],
)
def test_words_beside_a_notice_stay(cell, own):
    record = read({"text": [cell, ZH[0]]})[0]
    assert (record.text, record.left_out) == (own, None)


def test_a_column_whose_every_cell_has_a_reply_is_still_the_customers():
    cells = [f"{text}\n商家回复：亲，感谢您的支持，期待您再次光临" for text in ZH]
    table = {"商品": ["红色水杯", "蓝色水杯", "大号饭盒", "小号饭盒", "竹筷子"], "评论": cells}
    assert [record.text for record in read(table)] == as_texts(pd.DataFrame(table)) == ZH


def test_a_row_that_is_only_a_reply_is_the_staffs():
    cells = [REPLIES[0], "商家回复：亲，感谢您的支持", "尊敬的客人，感谢您的点评，期待您再次光临"]
    thanks = ["迅速なご対応ありがとうございました。またお願いします", "谢谢您，快递小哥，祝您平安"]
    assert reasons({"text": [*cells, *thanks, *JA]}) == ["staff"] * 3 + [None] * 7
    assert reasons({"口コミ": JA, "返信": REPLIES}, text_column="返信") == [None] * 5


@pytest.mark.parametrize(
    ("heading", "customer", "staff"),
    [
        ("角色", "客户", "客服"),
        ("發言人", "王小姐", "客服小美"),
        ("发送者", "tb_1234", "枫叶旗舰店:小美"),
        ("送信者タイプ", "User", "Account"),
        ("話者", "お客様", "オペレーター(林)"),
        ("区分", "顧客", "担当者"),
        ("author_role", "end-user", "agent"),
        ("IsSender", 0, 1),
        ("direction", "inbound", "outbound"),
        ("列2", "买家", "卖家"),
    ],
)
def test_the_agents_turns_are_left_out(heading, customer, staff):
    table = {heading: [customer, staff, customer, staff, customer], "内容": ZH}
    assert reasons(table) == [None, "staff", None, "staff", None]


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("问题类型", ["客服", "物流", "质量", "客服", "商家"]),
        ("角色", ["客服", "销售", "店长", "仓管", "员工"]),
        ("昵称", ["阿芳", "客服不理人", "小李", "老王", "猫"]),
        ("IsSender", [1] * 5),
        ("是否商家回复", ["是", "否", "是", "否", "否"]),
        ("责任方", ["商家", "买家", "商家", "商家", "买家"]),
    ],
)
def test_a_topic_or_a_job_is_no_speaker(heading, cells):
    assert reasons({heading: cells, "内容": ZH}) == [None] * 5


@pytest.mark.parametrize(
    ("table", "read_columns"),
    [
        (
            {"content": ZH, "title": ["差评", "太慢了", "不错", "很好", "失望"]},
            ["title", "content"],
        ),
        (
            {"レビュータイトル": ["扇風機", "初めて", "二台目", "色", "音"], "レビュー本文": JA},
            None,
        ),
        ({"追评内容": ZH_MORE, "追评时间": ["2025-03-01"] * 5, "初评": ZH}, ["初评", "追评内容"]),
        ({"評價內容": ZH, "追加評論": ["", "", ZH_MORE[0], "", ""]}, None),
        ({"良かった点": ["料金", "接客", "立地", "眺め", "朝食"], "悪かった点": JA_MORE}, None),
        ({"3、您最满意的是什么？": ZH, "4、还有哪些需要改进？": ZH_MORE}, None),
        ({"Q5": JA, "Q6": JA_MORE}, None),
        (
            {"pros": JA, "cons": JA_MORE, "商品名": [f"扇風機 F{n}" for n in range(5)]},
            ["pros", "cons"],
        ),
        ({"标题": ["新款不锈钢保温杯大容量便携男女"] * 5, "评论": ZH}, ["评论"]),
        ({"title": ["真的绝了！"] * 4 + ["千万别买"], "content": ZH}, ["content"]),
        ({"买家账号": ZH_MORE, "评论": ZH}, ["评论"]),
        ({"评论": ZH, "商品描述": ZH_MORE, "处理结果": ZH_MORE[::-1]}, ["评论"]),
        ({"评论": ZH, "清洗后": [text.replace("，", " ") for text in ZH]}, ["评论"]),
        ({"コメント": REPLIES, "ひとこと": JA}, ["ひとこと"]),
        (
            {"感想": JA, "また来たいですか？": ["ぜひ来たい", "来たくない"] * 2 + ["わからない"]},
            ["感想"],
        ),
        ({"お名前をご記入ください": ["林", "森 花子", "岡", "原", "谷"], "ご意見": JA}, ["ご意見"]),
    ],
)
def test_the_customers_columns_are_read_together(table, read_columns):
    cells = zip(*(table[name] for name in read_columns or table), strict=True)
    assert [record.text for record in read(table)] == ["\n".join(filter(None, c)) for c in cells]


def test_each_column_of_sentences_that_is_not_read_is_named():
    notes = []
    read({"感想": JA, "要望": JA_MORE, "宿より": REPLIES}, notes=notes, text_column="感想")
    assert "the shop's own words: '宿より'" in notes[0]
    assert "the sentences in '要望'" in notes[1]


def test_it_asks_whose_words_a_column_holds():
    with pytest.raises(BushuError, match="whether customers wrote '備考'") as caught:
        read({"口コミ": JA, "備考": JA_MORE})
    assert caught.value.fields["option"] == Option("text_column")
    assert list(caught.value.fields["choices"]) == ["口コミ", "備考"]


def test_each_answer_has_its_question_and_a_mark_takes_out_only_its_own():
    liked, disliked = "良かった点", "不満な点"
    both, one, nothing_else, marks, blank = read(
        {
            liked: [JA[1], "(未回答)", JA[4], "N/A", ""],
            disliked: [JA[0], JA[2], "特になし。", "-", " "],
        }
    )
    assert answers(both) == {liked: JA[1], disliked: JA[0]}
    assert (one.text, answers(one)) == (JA[2], {disliked: JA[2]})
    assert (nothing_else.text, answers(nothing_else)) == (JA[4], {liked: JA[4]})
    assert (marks.left_out, marks.text, blank.left_out) == ("placeholder", "N/A\n-", "empty")


def test_a_heading_is_a_question_only_where_it_asks():
    assert answers(read({"不满意的地方": ZH})[0]) == {"不满意的地方": ZH[0]}
    assert read({"标题": ZH_MORE, "评论": ZH, "追评": ZH_MORE[::-1]})[0].answers == ()


def test_questions_may_be_named_in_a_column_up_to_a_limit():
    asked, notes = ["満足度の理由", "不便さの内容"] * 5, []
    records = read({"設問": asked, "回答": JA + JA_MORE})
    assert [answers(record) for record in records[:2]] == [{asked[0]: JA[0]}, {asked[1]: JA[1]}]
    tables = [{"question": [f"{t}{n // 2}" for n in range(60)], "text": JA * 12} for t in "AB"]
    records = read(*tables, notes=notes)
    assert len({each.question for record in records for each in record.answers}) == 50
    assert sum("first 50 questions" in note for note in notes) == 1
    assert read({"问题": ["物流", "质量"] * 5, "评论": ZH + ZH_MORE})[0].answers == ()


@pytest.mark.parametrize(
    ("labels", "question"),
    [
        (
            [["Start Date", "Response ID", "Rate us", "Comments"], ['{"ImportId":"x"}'] * 4],
            None,
        ),
        ([["開始日", "回答 ID", "満足度", "不満だった点"]], "不満だった点"),
        ([["", "", "Response", "Open-Ended Response"]], "Q2"),
    ],
)
def test_a_survey_tools_further_header_rows_are_no_answers(tmp_path, labels, question):
    rows = [[f"2025-05-0{n + 1} 10:00", f"R_{n}", n + 1, text] for n, text in enumerate(JA)]
    with (path := tmp_path / "in.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["StartDate", "ResponseId", "Q1", "Q2"], *labels, *rows])
    records = read(path)
    assert [record.text for record in records] == JA
    assert answers(records[0]) == ({question: JA[0]} if question else {})
    assert as_texts(pd.read_csv(path)) == [""] * len(labels) + JA


@pytest.mark.parametrize(
    ("text", "in_chinese_file", "in_japanese_file"),
    [
        ("朝食がおいしい", "ja", "ja"),
        ("接客態度最悪", "ja", "ja"),
        ("残念", "ja", "ja"),
        ("コスパ最高", "ja", "ja"),
        ("清潔", "zh", "ja"),
        ("北陸新幹線大阪延伸早期開通希望", "zh", "ja"),
        ("麻辣烫が美味しい", "ja", "ja"),
        ("房間很乾淨", "zh", "zh"),
        ("味道好，分量足", "zh", "zh"),
        ("我の最爱", "zh", "zh"),
        ("好吃ヽ(ﾟ∀ﾟ)ﾉ (づ｡◕‿‿◕｡)づ", "zh", "zh"),
        ("在ドンキホーテ買的，很便宜", "zh", "zh"),
        ("一直报错 The file could not be opened on this device", "zh", "zh"),
        pytest.param("Read speed 31 MB " * 30 + "这个速度实在是太慢了", "zh", "ja", id="log"),
        ("(๑•̀ㅂ•́)و✧", "zh", "ja"),
        ("😋 100", "zh", "ja"),
        ("OK", "zh", "ja"),
        ("좋아요", "", ""),
        ("Great hotel, bad food", "", ""),
        ("Terrible", "", ""),
        ("ห้องสะอาดมาก", "", ""),
        ("Phòng rất đẹp", "", ""),
        ("Отлично", "", ""),
        ("The 温泉 was far too hot for me", "", ""),
    ],
)
def test_each_text_has_its_own_language(text, in_chinese_file, in_japanese_file):
    assert languages([text], "zh") + languages([text], "ja") == [in_chinese_file, in_japanese_file]


def test_a_file_is_in_the_language_of_most_of_its_readable_rows():
    table = {"text": ["The room was very noisy"] * 20 + ["温泉", ZH[0], *JA]}
    found = Counter((record.lang, record.left_out) for record in read(table))
    assert found == {("ja", "unfamiliar"): 20, ("ja", None): 6, ("zh", None): 1}
    assert {record.lang for record in read(table, lang="zh")} == {"zh"}
    with pytest.raises(BushuError, match="neither Chinese nor Japanese"):
        read({"text": ["The room was very noisy", "좋아요"]})


@pytest.mark.parametrize(
    ("heading", "cells", "is_duplicate"),
    [
        ("评论ID", [1, 2, 3, 1], True),
        ("订单编号", ["A1", "A2", "A3", "A1"], True),
        ("投稿者", ["林", "森", "岡", "林"], True),
        ("userName", ["t***1", "a***b", "c***d", "t***1"], True),
        (
            "时间",
            ["2025-03-01 10:02", "2025-03-01 11:40", "2025-03-02 09:00", "2025-03-01 10:02"],
            True,
        ),
        ("日期", ["2025-03-01", "2025-03-02", "2025-03-03", "2025-03-01"], False),
        ("日期", [f"2025-03-0{day} 00:00:00" for day in (1, 2, 3, 1)], False),
        ("商品ID", [1, 2, 3, 1], False),
        ("门店", ["东", "西", "南", "东"], False),
        ("昵称", ["匿名用户", "阿芳", "小李", "匿名用户"], False),
    ],
)
def test_a_duplicate_needs_an_id_an_author_or_a_time_of_day(heading, cells, is_duplicate):
    table = {heading: cells, "评论": ["很好"] * 4}
    assert reasons(table) == [None] * 3 + ["duplicate" if is_duplicate else None]


@pytest.mark.parametrize(
    ("heading", "choices"), [("回答者", ["本人", "保護者"]), ("来店時間", ["12:00", "18:30"])]
)
def test_a_few_kinds_of_respondent_or_slots_of_time_tell_no_rows_apart(heading, choices):
    table = {heading: choices * 12, "感想": [f"{n // 2 % 4}回目ですが満足です" for n in range(24)]}
    assert reasons(table) == [None] * 24


def test_a_later_table_on_another_scale_is_converted():
    notes = []
    tables = ({"评分": [top, top // 5] * 10, "评论": ZH[:2] * 10} for top in (5, 10))
    assert [record.rating for record in read(*tables, notes=notes)] == [5, 1] * 20
    assert "out of 10" in " ".join(notes)


def test_a_duplicate_repeats_every_cell_of_a_row_in_any_file():
    march = {"id": [1, 2, 3], "星级": [5, 4, 3], "评论": ZH[:3]}
    april = {"评论": ZH[1:4], "id": [2, 3, 4], "星级": [4, 1, 2]}
    assert reasons(march, april) == [None] * 3 + ["duplicate", None, None]


def test_a_long_text_under_another_id_is_a_copy_and_is_counted():
    texts = [LONG, ZH[0], LONG, ZH[0], LONG.replace("，", " ") + "！！😡", LONG[:-4] + "可以试试"]
    records = read({"id": range(6), "评论": texts}, {"id": [9], "评论": [LONG]})
    assert [record.is_copy for record in records] == [False, False, True, False, True, False, True]
    assert not any(record.left_out for record in records)


def test_suggest_offers_no_near_copy_of_a_labelled_text_or_of_another_suggestion():
    other = "房间在顶楼，视野非常开阔，晚上能看到整个江面的灯光，下次还会再来住"
    variants = [
        f"{text}{end}" for text in (LONG, other) for end in ("", "!", "真的", "啊啊😡", " 12")
    ]
    texts = [*variants, *ZH, "等位太久了！！", "分量很够吃"]
    chosen = suggest(texts, ["bad", *[None] * (len(texts) - 1)], count=20)
    openings = Counter(texts[at][:4] for at in chosen)
    assert openings == Counter(text[:4] for text in [other, *ZH, "分量很够吃"])


def test_seen_hashes_agree_with_a_set():
    rng, seen, plain = np.random.default_rng(0), SeenHashes(), set()
    for size in rng.integers(0, 60, 80):
        hashes = rng.integers(0, 1500, size).astype(np.uint64)
        expected = [each in plain or bool(plain.add(each)) for each in hashes.tolist()]
        assert seen.add(hashes).tolist() == expected


def test_count_all_counts_every_row_that_has_a_text():
    table = {"id": [1, 1, 2, 3, 4, 5], "text": [ZH[0], ZH[0], "(空)", "좋아요", REPLIES[0], ""]}
    assert reasons(table) == [None, "duplicate", "placeholder", "unfamiliar", "staff", "empty"]
    assert reasons(table, count_all=True) == [None] * 5 + ["empty"]


@pytest.mark.parametrize(
    ("columns", "ratings"),
    [
        ({"点赞数": [9, 0, 3], "评价数": [2, 5, 1], "评分": [5, 1, 3]}, [5, 1, 3]),
        ({"口味评分": [1, 2, 3], "评分": [5, 1, 3], "服务评分": [2, 2, 2]}, [5, 1, 3]),
        ({"部屋の評価": [1, 2, 3], "総合": [5, 1, 3]}, [5, 1, 3]),
        ({"评价类型": ["好评", "差评", "中评"]}, [5, 1, 3]),
        ({"评价类型": ["好评", "差评", "中评"], "评论星级": ["4星", "2星", "3星"]}, [4, 2, 3]),
        ({"评分": ["★★★★★", "⭐", "★★★☆☆"]}, [5, 1, 3]),
        ({"rate": [1, -1, 0]}, [5, 1, 3]),
        ({"満足度": ["1. とても満足", "5. とても不満", "2. 満足"]}, [5, 1, 4]),
        ({"満足度": ["①満足", "②やや満足", "⑥わからない"]}, [5, 4, None]),
        ({"満足度（1=とても満足、5=とても不満）": [1, 5, 2]}, [5, 1, 4]),
        ({"满意度": ["5 非常满意", "1 非常不满意", "3"]}, [5, 1, 3]),
        ({"2、您对食堂满意吗？": ["A.非常满意", "D.不太满意", "(空)"]}, [5, 2, None]),
        ({"満足度": ["満足", "やや満足", "不満"]}, [5, 4, 1]),
        ({"友人に勧める可能性": [10, 0, 7]}, [10, 0, 7]),
        ({"点数": ["100点", "20点", "99点"]}, [5, 1, 4.95]),
        ({"star": [50, 10, 35]}, [5, 1, 3.5]),
        ({"Q1 満足": [5, 99, 99]}, [5, None, None]),
        ({"stars": [5, 0, 99]}, [5, None, None]),
        ({"rating_count": [5, 1, 3], "酒店星级": [4, 4, 5], "helpful_votes": [1, 2, 3]}, None),
        ({"score": [0, 0, 250]}, None),
        ({"情感评分": [0.9, 0.1, 0.5], "店铺评分": [4.8] * 3}, None),
        ({"口味评分": [1, 2, 3], "服务评分": [2, 2, 2]}, None),
    ],
)
def test_only_an_obvious_rating_is_taken_and_more_is_better(columns, ratings):
    assert [r.rating for r in read({**columns, "评论": ZH[:3]})] == (ratings or [None] * 3)
