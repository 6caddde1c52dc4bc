"""Uses the builder as a browser would: it posts a page's own fields, with some changed."""

from html.parser import HTMLParser

from django.utils.datastructures import MultiValueDict

from chat.interview.definitions.publishing import working_copy
from chat.interview.models import Journey
from chat.interview.workspace.builder.draft import Draft
from tests.interview.workspace.conftest import page_of


class Fields(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.values, self._name = MultiValueDict(), None
        self.feed(html.partition('id="item-form"')[2].partition("</form>")[0])

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "input" and given["type"] != "file" and (given["type"] != "checkbox" or "checked" in given):
            self.values.appendlist(given["name"], given.get("value", "on"))
        elif tag in ("textarea", "select"):
            self._name = given.get("name")
        elif tag == "option" and self._name and ("selected" in given or self._name not in self.values):
            self.values[self._name] = given["value"]

    def handle_data(self, text):
        if self.lasttag == "textarea" and self._name not in self.values:
            self.values[self._name] = text.removeprefix("\n")


class Builder:
    def __init__(self, person):
        self.person = person

    @property
    def journey(self):
        return Journey.objects.get()

    @property
    def draft(self):
        return Draft(working_copy(self.journey))

    def page(self, item):
        return self.person.get(page_of(self.journey, "build/"), item=item).text

    def form(self, item):
        return dict(Fields(self.page(item)).values.lists())

    def edit(self, item, form=None, **changes):
        """In a field's name, `__` stands for a dash."""
        changed = {
            name if name == "do" else f"s-{name.replace('__', '-')}": one for name, one in changes.items()
        }
        fields = {name: one for name, one in ((form or self.form(item)) | changed).items() if one is not None}
        return self.person.request("POST", page_of(self.journey, "build/"), fields)

    def do(self, action, item="-", **fields):
        address = page_of(self.journey, "build/outline/")
        return self.person.request("POST", address, {"do": action, "item": item, **fields}, follow=True)

    def add(self, type, after, **changes):
        name = self.do("add", after, type=type).context["item_name"]
        self.edit(name, **changes)
        return name

    def review(self):
        return self.person.get(page_of(self.journey, "build/publish/"))

    def publish(self):
        response = self.person.post(
            page_of(self.journey, "build/publish/"), revision=self.journey.draft_revision
        )
        assert response.status_code == 302, response.context["mistakes"]
        return working_copy(self.journey)
