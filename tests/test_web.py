import pytest
from markupsafe import Markup

from bushu.core.messages import Counted, Listed, Message
from bushu.report.web import preferred_language, render, rendering


def rendered(source, lang="en", **context):
    return rendering._environment(lang).from_string(source).render(context)


def test_a_page_names_its_language_and_carries_its_styles():
    page = render("report/web/base.html", "zh")
    assert '<html lang="zh-Hans">' in page and '[lang|="zh"]' in page
    assert "http:" not in page and "https:" not in page and "url(" not in page


def test_sentences_and_fields_are_escaped_unless_a_macro_made_them():
    source = """{{ _("It's <{a}> {b} {n:.0%} {rows}", a=a, b=b, n=0.5, rows=rows) }}"""
    assert (
        rendered(source, a="<i>{b}", b=Markup("<b>"), rows=Counted(2, "row"))
        == "It&#39;s &lt;&lt;i&gt;{b}&gt; <b> 50% 2 rows"
    )


@pytest.mark.parametrize(
    ("lang", "expected"), [("zh", "“&lt;a&gt;”、“b c”"), ("ja", "「&lt;a&gt;」「b c」")]
)
def test_a_printed_message_is_worded_in_the_language_of_the_page(lang, expected):
    message = Message("{names}", names=Listed(["<a>", "b\nc"]))
    assert rendered("{{ message }}", lang, message=message) == expected


def test_only_all_is_100_percent_and_only_nothing_is_0():
    shown = [rendering.percent(share) for share in (0, 0.0001, 0.5, 0.9996, 1)]
    assert shown == ["0.0%", "0.1%", "50.0%", "99.9%", "100.0%"]
    assert rendering.percent(0.996, 0) == "99%"


@pytest.mark.parametrize(
    ("header", "lang"),
    [
        ("zh-TW,zh;q=0.9,en;q=0.8", "zh"),
        ("fr, en;q=0.3, JA;q=0.5", "ja"),
        ("en-GB,ja", "en"),
        ("ja;q=0, ko", "en"),
        ("zh;q=x,,", "en"),
    ],
)
def test_the_browsers_language(header, lang):
    assert preferred_language(header) == lang
