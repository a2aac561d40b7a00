import pytest

from components.application import create_server

READINGS = "/api/sites/lake/readings"


def reading(variable):
    return f'{{"readings": [{{"variable": "{variable}", "sampled": "2019-07-01", "value": 1}}]}}'


@pytest.mark.both_backends
def test_text_that_cannot_be_stored_is_refused_wherever_it_is_sent(client, home):
    def post(path, text):
        return client.post(path, data=text, content_type="application/json")

    for escape, named in (r"\ud800", "U+D800"), (r"\u0000", "U+0000"):
        for answer in (
            post(READINGS, reading(f"a{escape}")),
            post("/api/sites/lake/what-if", f'{{"values": {{"a{escape}": 1}}}}'),
            post("/api/sites/lake/alarms/1", f'{{"reply": "done", "name": "{escape}"}}'),
        ):
            assert answer.status_code == 400
            assert named in answer.json["error"]
    for path in "/sites/la%00ke", "/api/sites/la%00ke/forecast", "/lakes/a%00":
        assert client.get(path).status_code == 404
    for path in "/sites/lake/explain?target=%00", "/api/sites/lake/forecast?target=%00":
        assert client.get(path).status_code == 400
    stranger = create_server(home.settings).test_client()
    assert stranger.post("/sign-in", data={"name": "a\0", "password": "b"}).status_code == 400

    whole_pair = post("/api/sites/lake/what-if", r'{"values": {"\ud83d\ude00": 1}}')
    assert "😀" in whole_pair.json["error"]


@pytest.mark.parametrize("depth", [101, 2_000, 500_000])
def test_deeply_nested_json_is_refused(client, depth):
    for path in READINGS, "/_dash-update-component":
        answer = client.post(path, data="[" * depth + "]" * depth, content_type="application/json")
        assert (answer.status_code, answer.json["error"]) == (
            400,
            "JSON can be nested at most 100 deep.",
        )
