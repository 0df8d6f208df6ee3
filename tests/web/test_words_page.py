from functools import partial
from types import SimpleNamespace

import pytest
from line_tools import need, program
from page_tools import asked_item, press, scan, serious_faults, told, upload, visit
from playwright.sync_api import expect

TYPING = 70  # milliseconds between a person's keys


@pytest.fixture
def settings():
    """The paper's policy asks the same whatever the model: a description of the first item, then a word of the next."""
    return {"learn": "words", "word_method": "paper-rgb"}


@pytest.fixture
def twins(station, seen):
    return [station.observe(seen(0)).id for _ in range(2)]


@pytest.fixture
def ears(monkeypatch):
    """Chromium's recordings, decoded. Its microphone only beeps, and Whisper has tests of its own."""
    need("faster_whisper", "speech")
    heard = []

    def transcribe(samples, **_):
        heard.append(samples)
        return [SimpleNamespace(text=" Yellow.")], None

    model = SimpleNamespace(supported_languages=["en"], transcribe=transcribe)
    monkeypatch.setattr("askless.speech.whisper.load_whisper", lambda _: model)
    return heard


def said(station):
    return {word.text: (word.uses, word.yes, word.no) for word in station.words.all()}


def test_describe_verify_and_undo_by_keyboard_alone(page, server, station, twins):
    first, second = twins
    visit(page, server, "live")
    page.get_by_role("link", name="Answer questions").press("Enter")
    expect(page.get_by_role("heading", name="Describe this.")).to_be_visible()
    scan(page, "9520000000011")
    told(page, "A scan is no answer")
    page.keyboard.type("not red, <b>green", delay=TYPING)
    page.wait_for_timeout(TYPING)
    page.keyboard.press("Enter")
    told(page, "Saved not red, <b>green")
    assert (asked_item(page), said(station)["red"], page.locator("b").count()) == (second, (0, 0, 1), 0)

    word = page.get_by_role("heading", name="fit?").inner_text().split("“")[1].split("”")[0]
    page.keyboard.type("yellow 12", delay=TYPING)  # none of which is an answer
    page.wait_for_timeout(TYPING)
    page.keyboard.press("Enter")
    page.keyboard.press("2", delay=TYPING)
    told(page, f"Saved {word}: no")
    assert (said(station)[word], said(station)["yellow"]) == ((1, 0, 1), (1, 0, 0))

    page.keyboard.press("Backspace")
    told(page, "Undone")
    expect(page.get_by_role("heading", name=f"Does “{word}” fit?")).to_be_visible()
    assert "yellow" not in said(station)
    page.keyboard.press("Backspace")
    expect(page.get_by_role("heading", name="Describe this.")).to_be_visible()
    told(page, "Undone")
    assert (asked_item(page), said(station)) == (first, {})
    page.keyboard.press("?")
    told(page, "Saved Can")


def test_by_touch_read_aloud_and_without_the_speech_extra(new_page, server, station, twins, monkeypatch):
    program("espeak-ng")
    monkeypatch.setattr("askless.system.extras.find_spec", lambda _: None)
    page = new_page(has_touch=True, viewport={"width": 820, "height": 1100})
    page.add_init_script(
        "window.spoken = []; AudioBufferSourceNode.prototype.stop = () => {};"
        "AudioBufferSourceNode.prototype.start = function () { spoken.push(this.buffer.duration) }"
    )
    visit(page, server, "questions")
    page.get_by_role("switch", name="Read aloud").tap()
    page.get_by_role("button", name="Hold to speak").tap()
    expect(page.get_by_text('pip install ".[speech]"')).to_be_visible()
    assert serious_faults(page) == []
    page.get_by_role("textbox").fill("green")
    with page.expect_request(lambda request: "voice" in request.url and "green" in request.url):
        page.get_by_role("button", name="Save").tap()
    told(page, "Saved green")
    assert (serious_faults(page), page.evaluate("spoken[0]") > 0.5) == ([], True)
    page.get_by_role("button", name="Yes").tap()
    told(page, "Saved green: yes")
    assert said(station) == {"green": (1, 1, 0)}


def test_what_is_said_while_the_space_bar_or_the_button_is_down_is_shown_first(page, server, station, twins, ears):
    visit(page, server, "questions")
    for hold, lift, text in (
        (partial(page.keyboard.down, "Space"), partial(page.keyboard.up, "Space"), "Yellow."),
        (page.mouse.down, page.mouse.up, "Yellow. Yellow."),
    ):
        page.get_by_role("button", name="Hold to speak").hover()
        hold()
        expect(page.get_by_text("Listening")).to_be_visible()
        page.wait_for_timeout(800)
        lift()
        expect(page.get_by_role("textbox")).to_have_value(text)
    assert (said(station), [len(samples) > 0 for samples in ears]) == ({}, [True, True])
    press(page, "Save")
    told(page, "Saved")
    assert said(station) == {"yellow": (1, 0, 0)}


@pytest.mark.parametrize("settings", [{"learn": "words"}])
def test_import_browse_find_describe_and_teach(page, server, station, jpeg, tmp_path):
    (folder := tmp_path / "things").joinpath("shots").mkdir(parents=True)
    for good in range(3):
        (folder / f"shots/{good}.jpg").write_bytes(jpeg(good))
    (folder / "said.csv").write_text("Photo;Notes\nshots/0.jpg;green box\nshots/1.jpg;constructor can\n2;box")
    visit(page, server, "words")
    expect(page.get_by_text("No words yet")).to_be_visible()
    press(page, "Import descriptions")
    page.set_input_files("input[webkitdirectory]", folder)
    expect(page.get_by_text("said.csv · 3 photographs")).to_be_visible()
    press(page, "Import")
    expect(page.get_by_role("alert")).to_contain_text("no column 'description'")
    assert serious_faults(page) == []
    page.get_by_text("other headings").click()
    page.get_by_label("Description column").fill("Notes")
    press(page, "Import")
    told(page, "Imported 3 descriptions")
    expect(page.locator(".vocabulary h2")).to_have_text(["box", "can", "constructor", "green"])
    assert serious_faults(page) == []

    press(page, "By colour")
    expect(page.get_by_role("rowheader")).to_have_count(4)
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        page.evaluate(ALL_TONES)
        assert serious_faults(page) == []
    page.get_by_role("searchbox").fill("a shiny can")
    expect(page.get_by_text("does not know “shiny”")).to_be_visible()
    page.reload()
    page.locator(".card").first.click()
    expect(page.locator(".fitting")).to_contain_text("can")
    assert serious_faults(page) == []
    page.get_by_role("textbox").fill("shiny")
    press(page, "Teach")
    expect(page.get_by_text("does not know")).to_be_hidden()

    press(page, "Describe a photograph")
    page.set_input_files("dialog input[type=file]", upload("new.jpg", jpeg(1)))
    expect(page.locator(".fitting")).to_contain_text("shiny")
    page.get_by_role("textbox").fill("dented")
    press(page, "Teach")
    told(page, "dented")
    press(page, "Undo")
    told(page, "Undone")
    assert ("shiny" in said(station), "dented" in said(station)) == (True, False)


# The hardest tones to read on: either side of the step from dark text to light.
ALL_TONES = """document.querySelectorAll(".heat td").forEach((cell, index) => {
  cell.style.setProperty("--fit", 0.75);
  cell.classList.toggle("dark", index % 2);
})"""
