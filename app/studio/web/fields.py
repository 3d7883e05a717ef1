"""The kinds of field that a form sends, as types of a route's arguments."""

from typing import Annotated

from fastapi import Form

Text = Annotated[str, Form()]
Number = Annotated[int, Form()]
Flag = Annotated[bool, Form()]
# A list of boxes with none ticked sends nothing.
Texts = Annotated[list[str], Form(default_factory=list)]
Numbers = Annotated[list[int], Form(default_factory=list)]
