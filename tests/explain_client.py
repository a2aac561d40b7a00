"""Talks to the Explain screen's callback the way its JavaScript does."""

_OUTPUTS = [
    ("scene", "data"),
    ("wheel", "figure"),
    ("tab-plot", "figure"),
    ("dependence", "figure"),
]
PATH = "/_dash-update-component"


class ExplainClient:
    def __init__(self, post, site):
        """`post` sends a JSON body to PATH and returns the parsed answer."""
        self.post, self.view, self.shown = post, {"site": site}, {}
        self.html, self.figures = {}, {}

    def do(self, action, key="", value="", **rest):
        actions = [{"do": action, "key": key, "value": value, **rest}]
        request = {"view": self.view, "shown": self.shown, "actions": actions}
        body = {
            "output": "..{}..".format("...".join(map(".".join, _OUTPUTS))),
            "outputs": [{"id": name, "property": part} for name, part in _OUTPUTS],
            "inputs": [{"id": "request", "property": "data", "value": request}],
            "changedPropIds": ["request.data"],
        }
        answer = self.post(body)["response"]
        self.scene = answer.pop("scene")["data"]
        assert "failure" not in self.scene, self.scene["failure"]
        self.view, self.shown = self.scene["view"], self.scene["shown"]
        self.html |= self.scene["fragments"]
        self.figures |= {name: part["figure"] for name, part in answer.items()}
        return self

    @property
    def forecast(self):
        return float(self.html["card"].split('data-value="')[1].split('"')[0])
