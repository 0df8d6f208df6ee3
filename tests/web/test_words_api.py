import wave
from io import BytesIO
from itertools import permutations

import pytest
from line_tools import program
from scene_tools import NAMES, Patches, box_at, tray

TABLE = b"image,description\nshots/a.jpg,a green box\nb,a red can\nbroken.jpg,blue\n"


@pytest.fixture
def settings():
    return {"learn": "words"}


def ask(client):
    prompt = client.post("/api/questions/next", json={"by": "Ann"}).json()
    return prompt, f"/api/questions/{prompt['question']['id']}/answer"


@pytest.mark.parametrize("settings", [{"learn": "words", "word_method": "paper-rgb"}])
def test_each_kind_of_question_takes_only_its_own_reply(client, station, seen):
    first, second = (station.observe(seen(0)) for _ in range(2))
    assert client.get("/api/words/waiting").json() == 1
    prompt, path = ask(client)
    assert (prompt["text"], prompt["item"]["id"]) == ("Describe this.", first.id)
    for wrong in ({"label": "SKU-1"}, {"fits": True}, {"text": " "}, {"text": "red " * 600}, {"description": "red"}):
        assert client.post(path, json=wrong).status_code == 422
    client.post(path, json={"text": "green"}).raise_for_status()

    prompt, path = ask(client)
    assert (prompt["text"], prompt["item"]["id"]) == ("Does “green” fit?", second.id)
    for wrong in ({"text": "no"}, {"fits": "no"}, {"not_an_item": True}, {"fits": True, "cant_tell": True}):
        assert client.post(path, json=wrong).status_code == 422
    client.post(path, json={"fits": False, "description": "blue"}).raise_for_status()
    words = {word["text"]: (word["uses"], word["no"]) for word in client.get("/api/words").json()}
    assert words == {"green": (1, 1), "blue": (1, 0)}


@pytest.mark.parametrize("settings", [{"learn": "both"}])
def test_a_description_never_becomes_a_name(client, station, seen):
    item = station.observe(seen(0))
    _, path = ask(client)
    assert "takes `label`" in client.post(path, json={"text": "a green box"}).json()["detail"]
    client.post(path, json={"label": "SKU-1", "description": "green"}).raise_for_status()
    assert (station.item(item.id).label, list(station.words.of_item(item.id))) == ("SKU-1", ["green"])


def test_teach_describe_find_and_show(client, station, seen, jpeg):
    for path in ("words", "words/pictures"):
        assert not client.get(f"/api/{path}").json()
    assert client.get("/api/words/heat-map").json()["words"] == []
    box = client.post("/api/examples", files={"views": jpeg(0)}, data={"description": "box"}).json()["item_id"]
    can = station.observe(seen(1)).id
    client.post(f"/api/items/{can}/descriptions", json={"text": "can"}).raise_for_status()

    assert list(client.post("/api/words/describe", files={"views": jpeg(0)}).json()) == ["box", "can"]
    assert list(client.get(f"/api/items/{can}/words").json()) == ["can", "box"]
    found = client.get("/api/words/find", params={"q": "shiny, not a box"}).json()
    assert ([match["item"]["id"] for match in found["matches"]], found["unknown"]) == ([can, box], ["shiny"])
    rows = client.get("/api/words/pictures", params={"word": "box", "limit": 1}).json()
    assert rows == {"box": [{"item_id": box, "score": station.words.pictures("box")["box"][0].score}]}
    assert sum(client.get("/api/words/heat-map", params={"word": ["can", "box"]}).json()["items"]) == 2
    assert client.get("/api/words/heat-map", params={"word": "shiny"}).status_code == 404
    assert client.get("/api/words/heat-map", params={"word": ["box"] * 51}).status_code == 422
    assert client.get("/api/words/find", params={"q": "box " * 600}).status_code == 422


def test_an_import_uses_only_what_was_uploaded_and_names_files_as_the_client_did(client, station, jpeg, tmp_path):
    def send(table, *images):
        files = [("file", ("said.csv", table)), *(("images", image) for image in images)]
        reply = client.post("/api/descriptions", files=files)
        assert "askless-" not in reply.text
        return reply.json()

    photo = ("a.jpg", jpeg(0))
    (kept := tmp_path / "on-the-server.jpg").write_bytes(jpeg(1))
    for path in kept, kept.with_name("not-on-the-server.jpg"):
        assert "There is no image or folder" in send(f"image,text\n{path},red".encode(), photo)["detail"]
    assert "'said.csv': Row 2: There is no image or folder 'c.jpg' in the upload" in str(
        send(b"image,text\nc.jpg,red", photo)["detail"]
    )
    for name in (str(tmp_path / "new.jpg"), "a.jpg", "a.jpg/b.jpg", "x" * 300, "x/" * 50 + "a.jpg"):
        assert "relative path of its own" in send(TABLE, photo, (name, jpeg(0)))["detail"]
    assert (station.words.all(), (tmp_path / "new.jpg").exists()) == ([], False)

    images = ("shots/a.jpg", jpeg(0)), ("b/1.jpg", jpeg(1)), ("b/2.jpg", jpeg(1, 1)), ("broken.jpg", b"junk")
    first, again = send(TABLE, *images), send(TABLE, *images)
    assert (first["descriptions"], again["descriptions"], again["repeats"]) == (2, 0, 2)
    assert "broken.jpg" in first["skipped"]["4"]
    assert station.find("red").matches[0].item.views == 2


def test_text_is_read_aloud_and_what_is_missing_is_named(client, monkeypatch):
    program("espeak-ng")
    with wave.open(BytesIO(client.get("/api/speech/voice", params={"text": "Describe this."}).content)) as sound:
        assert 0.5 < sound.getnframes() / sound.getframerate() < 3
    assert client.get("/api/speech/voice", params={"text": "long " * 99}).status_code == 422
    monkeypatch.setattr("askless.system.extras.find_spec", lambda _: None)
    refused = client.post("/api/speech/transcriptions", files={"recording": b"sound"})
    assert (refused.status_code, 'pip install ".[speech]"' in refused.json()["detail"]) == (503, True)


@pytest.mark.parametrize("settings", [{"finder": Patches()}])
def test_pointing_and_finding_in_a_scene(client, station):
    for number, (one, other) in enumerate(permutations(NAMES[:4], 2)):
        scene, point = station.observe_scene(tray(one, other, one, take=number)), box_at(2 * (number % 2))[:2]
        text = f"the {one} {'right' if number % 2 else 'left'} of the {other}"
        change = client.post(f"/api/scenes/{scene.id}/descriptions", json={"point": point, "text": text}).json()
        assert change["item_id"] == scene.items[2 * (number % 2)].id
    assert {"left", "right"} <= {each["text"] for each in client.get("/api/words/relations").json()}

    scene = station.observe_scene(tray("tea", "rice", "tea", take=20))
    for word, item in [("left", scene.items[0]), ("right", scene.items[2])]:
        found = client.get("/api/words/find", params={"q": f"the tea {word} of the rice", "scene": scene.id}).json()
        assert (found["matches"][0]["item"]["id"], len(found["matches"])) == (item.id, 3)
    assert client.get("/api/words/find", params={"q": "tea", "scene": "nowhere"}).status_code == 404
    for point in ([200, 120], [1], [-5, 3]):
        assert (
            client.post(f"/api/scenes/{scene.id}/descriptions", json={"point": point, "text": "tea"}).status_code == 422
        )
