"""Talks to the Explain screen's callbacks the way Dash and its JavaScript do."""

import html
import json
import re

PATH = "/_dash-update-component"


class ExplainClient:
    def __init__(self, post, get, site):
        """`post` sends a JSON body to PATH, `get` asks for a path, and both parse the answer."""
        self.post, self.view, self.shown = post, {"site": site}, {}
        self.callbacks = {
            each["inputs"][0]["id"]: each["output"]
            for each in get("/_dash-dependencies")
            if not each["clientside_function"]
        }
        self.html, self.figures, self.paint = {}, {}, None

    @classmethod
    def on(cls, client, site="lake", **view):
        """For Flask's test client."""
        tab = cls(
            lambda body: client.post(PATH, json=body).json, lambda p: client.get(p).json, site
        )
        tab.view |= view
        return tab

    def do(self, control, **arguments):
        request = {"view": self.view, "shown": self.shown, "arguments": arguments}
        answer = self._call(control, request)
        self.scene = answer["scene"]["data"]
        assert "failure" not in self.scene, self.scene["failure"]
        self.view, self.shown = self.scene["view"], self.scene["shown"]
        self.paint = self.scene.get("paint", self.paint)
        self.html |= self.scene["fragments"]
        for plot in self.scene["awaited"]:
            inputs = f"{plot}-inputs"
            drawn = self._call(inputs, answer[inputs]["data"])[f"{plot}-drawn"]["data"]
            assert "failure" not in drawn, drawn["failure"]
            self.html[f"{plot}-tab"] = drawn["html"]
        return self

    def press(self, slot, text):
        """The first button in a slot whose words start with `text`."""
        found = rf'<button[^>]*data-callback="(\w+)"(?: data-arguments="([^"]*)")?[^>]*>\s*{text}'
        control, arguments = re.search(found, self.html[slot]).groups()
        return self.do(control, **json.loads(html.unescape(arguments or "{}")))

    def prune(self, arc):
        return self.do("select_arc", arc=arc).do("prune_arc", trust=0)

    def type(self, variable, value):
        return self.do("type_what_if", variable=variable, value=value)

    @property
    def tab(self):
        return self.html["rule-tab" if self.view["tab"] == "Rule explanation" else "tab"]

    @property
    def variables(self):
        return "".join(text for slot, text in self.html.items() if slot.startswith("variable-"))

    @property
    def forecast(self):
        return float(self.html["card"].split('data-value="')[1].split('"')[0])

    def _call(self, store, data):
        output = self.callbacks[store]
        outputs = [each.split(".") for each in output.strip(".").split("...")]
        body = {
            "output": output,
            "outputs": [{"id": name, "property": part} for name, part in outputs],
            "inputs": [{"id": store, "property": "data", "value": data}],
            "changedPropIds": [f"{store}.data"],
        }
        answer = self.post(body)["response"]
        self.figures |= {name: part["figure"] for name, part in answer.items() if "figure" in part}
        return answer
