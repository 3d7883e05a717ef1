"""JSON answers, and messages worded for a program or for a person."""

import json
from datetime import date
from typing import Any

from fastapi.responses import JSONResponse

from bushu.core.messages import Message, Option, Wording
from bushu.core.translations import wording

# What the page calls the form's fields.
CAPTIONS = {
    "text_column": Message("Text column"),
    "sheet": Message("Sheet"),
    "encoding": Message("Encoding"),
    "no_header": Message("No header"),
    "date_column": Message("Date column"),
    "by": Message("Group column"),
    "label_column": Message("Label column"),
}


class JSON(JSONResponse):
    def render(self, content: Any) -> bytes:
        text = json.dumps(content, ensure_ascii=False, default=date.isoformat)
        # A broken surrogate from the request goes back as the escape that it came as.
        return text.encode(errors="backslashreplace")


def wording_for(ui_lang: str | None) -> Wording:
    """A client that names no language is a program: it gets English, and the fields' own names."""
    if ui_lang is None:
        return Wording()
    plain = wording(ui_lang)
    return wording(
        ui_lang, lambda name: plain.render(Message("“{option}”", option=CAPTIONS.get(name, name)))
    )


def refusal(status: int, message: Message, ui_lang: str | None) -> JSON:
    return JSON(problem_of(message, ui_lang), status)


def problem_of(message: Message, ui_lang: str | None) -> dict[str, Any]:
    """The sentence, and beside it what would settle the fault, for a front end to offer."""
    problem: dict[str, Any] = {"detail": wording_for(ui_lang).render(message)}
    if isinstance(option := message.fields.get("option"), Option):
        facts = message.fields.keys() & {"choices", "samples", "sheet"}
        problem |= {"option": option.name} | {name: message.fields[name] for name in sorted(facts)}
    return problem
