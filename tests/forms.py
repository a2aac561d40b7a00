"""Fills in and sends a page's forms the way a browser does."""

from urllib.parse import urljoin

import lxml.html
from werkzeug.datastructures import MultiDict

OWN_PAGE = {"Origin": "http://localhost"}


class Form:
    """The form of the first button whose words or label start with `button`, as it is now drawn."""

    def __init__(self, client, path, button, place=0, html=None):
        self.client = client
        page = lxml.html.fromstring(html or client.get(path, follow_redirects=True).text)
        buttons = [
            each
            for each in page.iter("button")
            if each.text_content().strip().startswith(button)
            or each.get("aria-label", "").startswith(button)
        ]
        assert buttons, f"{path} has no button {button}"
        pressed = buttons[place]
        owner = pressed.get("form")
        form = page.get_element_by_id(owner) if owner else next(pressed.iterancestors("form"))
        self.action = urljoin(path, form.get("action", path)).partition("#")[0]
        self.fields = MultiDict(form.form_values())
        for outside in page.xpath("//select[@form=$id]", id=form.get("id", "")):
            self.fields.add(outside.name, outside.value)
        if pressed.get("name"):
            self.fields.add(pressed.get("name"), pressed.get("value", ""))

    def type(self, **typed):
        """Into the last field of each name, which in a table is the empty row."""
        for name, value in typed.items():
            self.fields.setlist(name, [*self.fields.getlist(name)[:-1], value])
        return self

    def send(self, files=dict):
        return self.client.post(
            self.action,
            data=MultiDict([*self.fields.items(multi=True), *files().items()]),
            headers=OWN_PAGE,
        )
