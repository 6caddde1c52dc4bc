from typing import Any

from django.http import HttpRequest
from pydantic import BaseModel, Field, ValidationError

from chat.engine.core.arguments import describe
from chat.engine.core.text import whole_number
from chat.engine.errors import Refusal


class Paging(BaseModel):
    limit: int = Field(50, ge=1, le=200)
    after: str = Field("", max_length=100)

    @classmethod
    def of(cls, request: HttpRequest) -> "Paging":
        try:
            return cls.model_validate(request.GET.dict())
        except ValidationError as error:
            raise Refusal(describe(error)) from None

    @property
    def after_number(self) -> int:
        if (number := whole_number(self.after or "0")) is None:
            raise self.bad_cursor()
        return number

    @staticmethod
    def bad_cursor() -> Refusal:
        return Refusal("after: take it from the `next` of an earlier page.")

    @staticmethod
    def page_of(request: HttpRequest, results: list[Any], after: object) -> dict[str, Any]:
        """Returns the body for one page of a list. `after` is the cursor of the next, or None."""
        query = request.GET.copy()
        query["after"] = str(after)
        return {"results": results, "next": None if after is None else f"{request.path}?{query.urlencode()}"}
