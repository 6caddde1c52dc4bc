from typing import Annotated, Literal

from pydantic import BaseModel, Field

from chat.engine.providers.schema import plain_schema


class Page(BaseModel):
    """A page."""

    title: str = Field(json_schema_extra={"x-widget": "line"})


class Folder(BaseModel):
    folders: list["Folder"]


def test_references_are_inlined_and_a_property_named_title_stays():
    class Edit(BaseModel):
        page: Page = Field(description="The new page.")
        meta: dict[str, str] = {"title": "kept"}

    assert plain_schema(Edit.model_json_schema()) == {
        "type": "object",
        "required": ["page"],
        "properties": {
            "page": {
                "type": "object",
                "description": "The new page.",
                "properties": {"title": {"type": "string"}},
                "required": ["title"],
            },
            "meta": {
                "type": "object",
                "additionalProperties": {"type": "string"},
                "default": {"title": "kept"},
            },
        },
    }


def test_a_tagged_union_loses_its_discriminator():
    class On(BaseModel):
        kind: Literal["on"]

    class Off(BaseModel):
        kind: Literal["off"]

    class Switch(BaseModel):
        to: Annotated[On | Off, Field(discriminator="kind")]

    union = plain_schema(Switch.model_json_schema())["properties"]["to"]

    assert list(union) == ["oneOf"]
    assert [branch["properties"]["kind"]["const"] for branch in union["oneOf"]] == ["on", "off"]


def test_a_recursive_model_keeps_the_one_definition_that_it_needs():
    folders = {"type": "array", "items": {"$ref": "#/$defs/Folder"}}
    folder = {"type": "object", "properties": {"folders": folders}, "required": ["folders"]}

    assert plain_schema(Folder.model_json_schema()) == {**folder, "$defs": {"Folder": folder}}
