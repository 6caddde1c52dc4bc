"""The types by name: Journey's own, and those in a `question_types` module of any installed app."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated, Any, TypeVar

from django.core.exceptions import ImproperlyConfigured
from django.template.loader import get_template
from django.utils.module_loading import autodiscover_modules
from pydantic import BaseModel, BeforeValidator, SerializeAsAny, field_validator

from chat.interview.question_types.base.item import Item

ItemT = TypeVar("ItemT", bound=type[Item])

_types: dict[str, type[Item]] = {}


def register(item_type: ItemT) -> ItemT:
    """Makes a class available in journey files, under its `name`."""
    if _types.setdefault(item_type.name, item_type) is not item_type:
        raise ImproperlyConfigured(f"There are two question types named {item_type.name!r}.")
    return item_type


def item_types() -> dict[str, type[Item]]:
    _discover()
    return _types


def load_item(document: Any) -> Item:
    """Returns an instance of the class that the document's `type` names."""
    if isinstance(document, Item):
        return document
    name = _Typed.model_validate(document).type
    return item_types()[name].model_validate({**document, "type": name})


AnyItem = Annotated[SerializeAsAny[Item], BeforeValidator(load_item)]


class _Typed(BaseModel):
    type: str = "text"

    @field_validator("type")
    @classmethod
    def _is_known(cls, name: str) -> str:
        if name.strip().lower() not in item_types():
            raise ValueError(f"{name!r} is not one of {', '.join(sorted(item_types()))}")
        return name.strip().lower()


@cache
def _discover() -> None:
    package = import_module("chat.interview.question_types")
    for module in iter_modules(package.__path__, f"{package.__name__}."):
        import_module(module.name)
    autodiscover_modules("question_types")
    for item_type in _types.values():
        if template := getattr(item_type, "template", None):
            get_template(template)  # So that a missing one shows at once, and not on a respondent's page.
