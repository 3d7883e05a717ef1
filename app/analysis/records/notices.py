"""The lines that shops, booking sites and chat programs write where a customer's words would be.

The patterns are for normalised text in simplified characters, with no punctuation. Customers use
the same words (评论被删除了), so each pattern describes a whole line, and not a word in it.
"""

import re

from bushu.datasets.text.normalise import chinese_folding

# Every notice has one of these as it is written, and few reviews do.
_CUES = """
    评价 评论 评语 评分 点评 留言 默认 自动 系统 用户 买家 该顾客 这位 這位 该客 很懒 删除 隐藏 折叠
    屏蔽 評價 評論 評語 評分 點評 默認 預設 自動 系統 用戶 買家 該顧客 該客 很懶 刪除 隱藏 折疊
    使用者 审核 撤回 会话 对话 通话 给出 访客 转接 违规 红包 未填 不予 群聊 聊天 招呼 拍了拍
    消息类型 審核 收回 會話 對話 通話 給出 訪客 轉接 違規 群組 已傳送 此內容 此内容 该内容 該內容
    評価 コメント レビュー 口コミ クチコミ 投稿 本文 タイトル テキスト のみ 削除 非表示 表示され
    送信 不在着信 チャット 参加しました 退出しました 退会しました 未記入 Google
    留下 文字 发表 發表 转发微博 轉發微博 分享图片 分享圖片 分享视频
"""
NOTICE_CUE = re.compile("|".join(_CUES.split()))


def fold(normalised: str) -> str:
    return chinese_folding().apply([normalised])[0]


def any_of(*patterns: str) -> re.Pattern[str]:
    """Folding changes some Japanese characters too, so patterns are folded as the texts are."""
    return re.compile(fold("|".join(patterns)))


_REVIEW = "(?:评价|评论|点评|评语|留言|心得|追评)"
_WRITER = (
    "(?:用户|买家|顾客|客户|客人|会员|使用者|住客|房客|游客|旅客|食客|消费者|学员|评价方|网友)"
)
_THIS_WRITER = f"(?:该|此|这位){_WRITER}"
_GAVE_STARS = "[给打](?:出|予|了|出了).{0,6}[评价星分]"
_POST = f"(?:{_REVIEW}|内容|回复|消息|讯息|帖子|贴文|微博|笔记){{1,2}}"
_CAUSE = "(?:(?:因|由于|涉|违|含|包含|存在|疑似|不符|经|对其他|已被举报).{0,24})"
_BY = f"(?:[被遭]?(?:{_WRITER}|作者|发布者|博主|管理员|系统|平台|商家|卖家|其)|[被遭])"
_GONE = "(?:自行|设为|设置为?)?(?:删除|移除|隐藏|折叠|屏蔽|过滤|失效)(?:处理|[或和并].{2,4})?"
_UNSEEN = "(?:暂时?)?(?:不可见|(?:无法|不予|不|不能)(?:显示|展示|查看|公开))"

_POST_JA = "(?:レビュー|コメント|口コミ|クチコミ|投稿|評価|メッセージ|回答)(?:本文|内容)?"
_WRITER_JA = "(?:ユーザー?|お客様|購入者|投稿者|利用者|ゲスト|宿泊者|会員|回答者|方)(?:さん|様)?"
_TEXT_JA = (
    "(?:(?:レビュー|口コミ|クチコミ|評価)?(?:コメント|本文)|テキスト|タイトル|(?:レビュー|口コミ"
    "|クチコミ)(?:内容)?)"
)
_ABSENT_JA = (
    "(?:なし|無し|ありません(?:でした)?|未(?:入力|記入|投稿)(?:です)?"
    "|(?:入力|記入|投稿|登録|記載)(?:(?:され|し)て(?:い|おり)ません|しませんでした"
    "|[がは]?ありません|なし))"
)
_CAUSE_JA = (
    "(?:.{0,12}(?:規約|違反|ガイドライン|基準|不適切|投稿者|管理者|運営|ユーザー"
    "|本人).{0,16}(?:ため|により|によって))"
)
_GONE_JA = (
    "(?:削除|非表示|非公開|掲載を?(?:停止|中止|終了|見合わせ)|取り下げ|審査中"
    "|確認中)(?:に設定)?[ぁ-ん済]{0,10}"
)
_UNSEEN_JA = "(?:表示|閲覧|公開|掲載)(?:でき|され|されてい|されており|してい|しており)ません"

# Chinese platforms put the same few words in many orders. A notice has a telling pair of them,
# and no other word.
_NOTICE_WORD = any_of(
    f"{_WRITER}|{_REVIEW}|这位|系统|平台|默认|预设|自动|超时|逾期|超过|过期|及时|主动|按时|规定"
    "|时间|期限|限期",
    "填写|撰写|输入|留下|发表|发布|提交|提供|做出|作出|给出|给予|进行|完成|生成|上传|确认|收货|订单"
    "|交易|商品",
    "任何|具体|详细|文字|文本|内容|信息|图片|照片|视频|[好中]评|评分|打分|星级|满意|满分|非常|本次"
    "|初次|初评|追加",
    r"由于|因为|没有|只有|暂时|匿名|星星|未评(?![价论分语])|[\d一二三四五]+",
    "[该此本您亲很已未没无暂尚还并仅只因在于内后天日为的了对写留给打晒图星颗分哦]",
)
_NOTICE_PAIR = any_of(
    "(?:默认|预设|自动).*(?:评|星|满意)|^系统(?:好评|评价)$",
    f"[未没无].*(?:{_REVIEW}|填写)",
    f"{_WRITER}.*(?:[未没无].*(?:文字|内容|评分)|[仅只].*[分图星片])",
    "^[仅只]有?(?:评分|打分|打了分|图片评价)|^(?:图片|视频)(?:评价|评论)$|^无文字(?:内容)?$",
)
_IN_PLACE_OF_A_REVIEW = (
    f"{_THIS_WRITER}(?:觉得|认为|表示).{{1,12}}(?:{_GAVE_STARS})?|{_THIS_WRITER}{_GAVE_STARS}",
    f"{_WRITER}(?:觉得|认为).{{1,10}}{_GAVE_STARS}",
    f"(?:{_THIS_WRITER}|{_WRITER}[很太]忙|(?:这[位个]|此)?(?:{_WRITER}|人|家伙)(?:很|太|比较"
    f"|有点)懒).{{0,10}}(?:[没未]|忘).{{0,4}}(?:留下?|写|说|{_REVIEW})[了啦哦呢]?",
    "转发微博|分享(?:图片|视频)",
    f"[该此这][条则]?{_REVIEW}(?:没有|无|暂无).{{0,6}}(?:内容|文字)",
    ".{0,40}(?:这是一[条则]|此为|本条为)(?:系统)?自动(?:发布|生成|发送|产生)的?.{0,4}",
    f"(?:(?:この)?{_WRITER_JA}|この{_POST_JA})[はにかの].{{0,8}}{_TEXT_JA}"
    f"[はがをの]?(?:{_ABSENT_JA}|(?:残|書)(?:して|いて|されて|き)い?ません(?:でした)?)",
    f"(?:まだ)?{_TEXT_JA}[はがの]?(?:まだ)?{_ABSENT_JA}(?:の(?:評価|投稿)(?:です)?)?"
    f"|.{{1,4}}は未記入です",
    f"(?:(?:この)?(?:{_WRITER_JA}|{_POST_JA})は)?(?:{_TEXT_JA}.{{1,10}})?(?:星?の?評価|星|点数|採点"
    f"|写真|画像)のみ(?:の{_POST_JA}|投稿)?(?:です|でした|で|[をが]?(?:残|投稿|登録|送信)(?:し"
    f"|され)(?:ました|ています))?(?:{_TEXT_JA}[はが]?{_ABSENT_JA})?",
    "(?:.{0,30}(?:ため|ので|により|による|によって|に伴い|は))?(?:システム(?:が|により|による"
    "|によって))?自動(?:的に|で)?.{0,6}(?:評価|投稿)(?:です|され(?:ました|ています|た.{0,8}です)"
    "|しました|[とに]なりました)",
    "(?:システム(?:による)?)?自動(?:評価|投稿)|デフォルトの?(?:評価|レビュー)",
    "(?:th(?:is|e))?(?:user|guest|customer|buyer|reviewer)(?:didnt|didnot|hasnot|hasnt|only)(?:writ"
    "|leave|left|rate).{0,50}",
    "therearenocomments.{0,40}|ratingonly|.{0,80}thisisanautomated(?:posting|message|review)",
)
_DELETED_OR_HIDDEN = (
    f"(?:很?抱歉|(?:因|由于).{{2,20}})?[该此本这原][条则篇个]?(?:{_WRITER}的?)?{_POST}{_CAUSE}?"
    f"(?:(?:现?已经?)?{_BY}?{_GONE}|{_UNSEEN})",
    f"{_POST}(?:{_CAUSE}?(?:已经?{_BY}?{_GONE}|被(?:系统|管理员){_GONE}|不予[显展]示)"
    f"|{_CAUSE}{_UNSEEN})",
    f"(?:[该此]?{_WRITER}|作者|管理员|系统)已(?:{_GONE}|注销"
    f"|被封禁)了?(?:[该此本][条则]?)?(?:{_POST})?",
    f"已被?(?:删除|隐藏|折叠|屏蔽)(?:的?{_POST})?|已(?:折叠|隐藏).{{0,20}}{_REVIEW}",
    f"(?:[该此本]条?)?{_POST}{_CAUSE}?(?:正在审核中?|审核中|待审核)(?:{_UNSEEN}|请.{{2,8}})?",
    f"{_CAUSE_JA}?(?:この|こちらの|本|当|該当の?){_POST_JA}は.{{0,36}}(?:{_GONE_JA}|{_UNSEEN_JA})",
    f"{_CAUSE_JA}?{_POST_JA}は{_CAUSE_JA}?{_GONE_JA}|{_CAUSE_JA}(?:{_POST_JA}[がを])?(?:{_GONE_JA}"
    f"|{_UNSEEN_JA})",
    f"(?:削除(?:された|済みの?)|退会(?:した|済みの?){_WRITER_JA}の){_POST_JA}(?:です)?",
    "(?:レビュー|口コミ|クチコミ|コメント)?が?削除(?:済み?|されました)",
    "this(?:review|comment|message|post|content)(?:hasbeen|was|is)(?:deleted|removed"
    "|hidden).{0,60}",
)
_OF_A_CHAT = (
    ".{0,30}(?:撤回了?一[条则](?:成员)?[消讯信]息(?:重新编辑)?|已收回讯息|收回了一则讯息"
    "|送信を取り消しました)",
    ".{0,40}(?:(?:加入|退出|移出)了群聊|二维码加入群聊|已(?:加入|退出|离开)群组|现在可以开始聊天了)"
    "|以上是打招呼的(?:内容|消息)",
    "(?:本次|当前)?(?:会话|对话)(?:已?超时)?已(?:自动)?(?:结束|关闭|转接.{0,12})"
    "|收到红包请在手机上查看|消息已撤回",
    "(?:客服.{0,6}已接入|(?:访客|用户)已?(?:进入|离开))(?:会话|对话)?|(?:正在|已)为您转接.{0,8}"
    "|.{0,4}不支持的消息类型.{0,6}",
    r"(?:语音|视频)?通话(?:时长|时间)\d+|不在着信|通話(?:をキャンセルしました"
    r"|に応答がありませんでした)|(?:贴图|照片|图片|影片)已传送",
    "(?:.{1,20}が)?(?:画像|写真|スタンプ|動画|ファイル|音声|ボイスメッセージ|位置情報)(?:を送信し"
    "|が送信され)ました",
    "(?:.{1,20}が(?:グループ|トーク|チャット)(?:に|を|から)|(?:.{1,12}さん|オペレーター"
    "|担当者)が)(?:参加|退[出会室])しました",
    "チャット[がを](?:開始|終了)(?:され|し)ました",
)
_NOTICE = any_of(*_IN_PLACE_OF_A_REVIEW, *_DELETED_OR_HIDDEN, *_OF_A_CHAT)

# Customers do not speak of themselves, or of their own review, as a third party does.
_IN_THE_THIRD_PERSON = any_of(
    f"(?:{_THIS_WRITER}(?![端界体名群经])|{_WRITER}(?:[未没暂尚仅只]"
    f"|[很太][忙懒])).{{0,14}}(?:{_REVIEW}|好评|评分|打了?分|星等?|看法|文字|片语"
    "|点了?个?赞)(?:内容)?",
    f"[该此本]条?{_REVIEW}(?:为系统.{{2,6}}|由系统.{{2,8}}|仅.{{2,4}}可见|已[由被].{{2,4}}下架)"
    f"|{_REVIEW}(?:内容)?为空",
    "(?:.{0,12}[未没无].{1,6})?(?:系统|平台)已?(?:自动|代为|默认).{0,4}(?:好评|评价)",
    f"(?:この)?(?:投稿者|購入者|ユーザー|宿泊者|回答者)は.{{0,8}}{_POST_JA}(?:を省略しました"
    f"|のみ.{{1,4}}ました)",
    f"(?:この{_POST_JA}には?|.{{0,8}}のみ.{{0,8}})?{_TEXT_JA}(?:の(?:投稿|記入"
    f"|入力))?[はが](?:{_ABSENT_JA}|ついていません|省略され(?:ました|ています))",
    f"{_CAUSE_JA}削除された{_POST_JA}です|{_POST_JA}が削除されています|.{{0,12}}ため自動評価",
)
_LIKE_A_NOTICE = any_of(
    f"(?:(?:该|此|这位|这个|本)(?:{_WRITER}|客官|亲|小主|朋友)"
    f"|{_WRITER}(?=[未没暂很太已仅只选觉]))(?=.*(?:[评写说星赞]|留[下言]|文字|内容))",
    f"(?:很?抱歉)?(?:[该此本原]|这[条则篇])[条则篇]?{_POST}.*(?:[已未无没暂仅]|不[予再]|违|审核"
    "|系统)",
    f"{_POST}.*(?:违反|违规|敏感|审核|仅.*可见)|.*(?:默认|预设|(?:系统|平台).*自动).*[评星]",
    f"(?:この|こちらの|本|当)(?:{_WRITER_JA}(?=.*(?:{_POST_JA}|記入))"
    f"|{_POST_JA})[はにの].*(?:ません|なし|のみ|削除|非表示|非公開|自動)",
    f"(?=.*(?:{_POST_JA}|本文)).*(?:規約|ガイドライン|掲載基準|システム.*自動|自動.*評価|未入力"
    "|未記入|省略|評価のみ)",
)
_LIKE_A_CUSTOMER = any_of(
    "[我但却差烂坑骗吗吧]|其实|居然|竟然|结果|可是|不过|没法|太[^忙懒]|凭什么|为什么",
    "私|けど|でも|のに|ですが|困|最悪|残念|ひど|勝手|思|ほしい|欲しい",
)


def is_notice(letters: str) -> bool:
    """`letters` is a folded line without its punctuation and spaces."""
    if _NOTICE_PAIR.search(letters) and not _NOTICE_WORD.sub("", letters):
        return True
    if _IN_THE_THIRD_PERSON.fullmatch(letters) and not _LIKE_A_CUSTOMER.search(letters):
        return True
    return bool(_NOTICE.fullmatch(letters))


def resembles_notice(letters: str) -> bool:
    """A looser test, for a wording that is not known here but that many rows have."""
    return bool(_LIKE_A_NOTICE.match(letters)) and not _LIKE_A_CUSTOMER.search(letters)
