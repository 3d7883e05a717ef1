"""The built-in topics' names, in the three languages."""

from functools import cache

from bushu.core.messages import Message
from bushu.core.translations import wording
from bushu.tables.detect.names import name_key

_SHOWN = {
    "price": Message("Price"),
    "service": Message("Service"),
    "delivery": Message("Delivery"),
    "packaging": Message("Packaging"),
    "quality": Message("Quality"),
    "usability": Message("Usability"),
    "food": Message("Food"),
    "cleanliness": Message("Cleanliness"),
    "location": Message("Location"),
    "facilities": Message("Facilities"),
    "ambience": Message("Ambience"),
    "waiting": Message("Waiting time"),
}
# Beside the names that a summary shows, those in traditional script and the everyday ones.
_OTHER_NAMES = {
    "price": "價格 价钱 値段 料金",
    "service": "服務 サービス",
    "delivery": "物流 快递 配達",
    "packaging": "包裝",
    "quality": "質量 品质",
    "usability": "操作性",
    "food": "餐飲 口味 味道 料理",
    "cleanliness": "衛生 清潔",
    "location": "位置 交通 立地 アクセス",
    "facilities": "設施",
    "ambience": "環境 氛围",
    "waiting": "等待 排队",
}
BUILT_IN = tuple(_SHOWN)


def topic_name(topic: str) -> Message:
    # As a field, a user's name is neither translated nor read as a template.
    return _SHOWN.get(topic) or Message("{own_topic}", own_topic=topic)


def built_in_named(name: str) -> str | None:
    return _by_name().get(name_key(name))


@cache
def _by_name() -> dict[str, str]:
    wordings = [wording(lang) for lang in ("zh", "ja", "en")]
    return {
        name_key(name): topic
        for topic, shown in _SHOWN.items()
        for name in [
            topic,
            *(each.render(shown) for each in wordings),
            *_OTHER_NAMES[topic].split(),
        ]
    }
