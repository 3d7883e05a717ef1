"""The server's limits, and the shapes of its requests and answers."""

from typing import Annotated, Literal

from fastapi import Query
from pydantic import BaseModel, ConfigDict, Field

MAX_BODY_BYTES = 5_000_000
MAX_UPLOAD_BYTES = 50_000_000
MAX_TEXTS = 1_000

OutputFormat = Literal["xlsx", "xlsm", "csv", "tsv", "jsonl", "parquet"]
# Not Accept-Language, which browsers send unasked: a program's messages must not change with it.
UILang = Annotated[
    Literal["zh", "ja", "en"] | None, Query(description="Word the messages for a person.")
]


class PredictRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    texts: list[str | None] = Field(
        max_length=MAX_TEXTS, fail_fast=True, description="Null is an empty text."
    )
    explain: bool = Field(False, description="Add an explanation to each prediction.")


class Span(BaseModel):
    start: int = Field(description="In code points from the start of the text.")
    end: int
    text: str
    weight: float = Field(description="Above zero for the label, and below zero against it.")


class Explanation(BaseModel):
    spans: list[Span] = Field(description="Strongest first. They do not overlap.")
    unseen: dict[str, str] = Field(
        description="The parts of characters that training never showed."
    )


class Prediction(BaseModel):
    label: str | None = Field(description="Null for an empty text, or under the least confidence.")
    labels: list[str] = Field(description="Each label given. `label` joins them by commas.")
    confidence: float
    probabilities: dict[str, float]
    flags: list[Literal["empty", "truncated", "unfamiliar", "unsure"]]
    explanation: Explanation | None = Field(None, description="Present only on request.")


class PredictResponse(BaseModel):
    predictions: list[Prediction]


class Health(BaseModel):
    status: Literal["ok"]
    model: str
    lang: str
    labels: list[str]
    thresholds: dict[str, float] | None = Field(None, description="Of a multi-label model only.")
    min_confidence: float | None = Field(None, description="Under it, a label is withheld.")
    fallback: str | None = Field(None, description="What is given in its place.")


class Problem(BaseModel):
    detail: str
    option: str | None = Field(None, description="The form's field that would settle it.")
    choices: list[str] | None = Field(None, description="Values for that field.")
    samples: list[str] | None = Field(None, description="A cell of each column in `choices`.")
    sheet: str | None = Field(None, description="The workbook's sheet that it is about.")
