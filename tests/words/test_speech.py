import io
import shutil
import wave
from importlib.util import find_spec

import numpy as np
import pytest

from askless.errors import ExtraError, InputError, ModelError
from askless.speech import Listener, speak

needs_speech = pytest.mark.skipif(
    not (find_spec("faster_whisper") and shutil.which("espeak-ng")), reason="needs the speech extra and espeak-ng"
)


@pytest.fixture(scope="module")
def listener():
    return Listener()


def as_recorded(wav, container, codec):
    import av

    recording = io.BytesIO()
    with av.open(io.BytesIO(wav)) as source, av.open(recording, "w", container) as target:
        stream = target.add_stream(codec, rate=48_000)
        for frame in [*source.decode(audio=0), None]:
            target.mux(stream.encode(frame))
    return recording.getvalue()


def silence(seconds):
    sound = io.BytesIO()
    with wave.open(sound, "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(np.zeros(8000 * seconds, np.int16).tobytes())
    return sound.getvalue()


@needs_speech
def test_a_spoken_description_finds_its_object(station, taught, thing, listener):
    item = station.observe(thing("yellow", "fork"))
    heard = listener.transcribe(as_recorded(speak("This is a yellow fork."), "webm", "libopus"))
    station.answer(station.next_question().id, heard)
    found = station.find(listener.transcribe(as_recorded(speak("Show me the yellow fork."), "mp4", "aac")))
    assert (found.matches[0].item.id, "fork" in station.words.of_item(item.id)) == (item.id, True)


@needs_speech
def test_silence_is_no_words(listener):
    assert listener.transcribe(silence(2)) == listener.transcribe(silence(0)) == ""


@needs_speech
def test_a_language_is_known_by_its_standard_code(listener):
    def hear(language):
        other = Listener(language)
        other._model = listener._model  # loading it again would take seconds
        return other.transcribe(silence(1))

    listener.transcribe(silence(1))
    assert [hear(language) for language in ("nb", "nb-NO", "fil", "jv")] == [""] * 4
    with pytest.raises(InputError, match="does not know the language 'zu'"):
        hear("zu")


@needs_speech
def test_bad_recordings_are_refused(listener):
    for recording, cause in [
        (b"", "empty"),
        (b"junk" * 99, "damaged"),
        (silence(31), "30 s"),
        (bytes(13 * 10**6), "MB"),
    ]:
        with pytest.raises(InputError, match=cause):
            listener.transcribe(recording)


@needs_speech
def test_wrong_weights_are_named(tmp_path):
    (tmp_path / "generation_config.json").write_text("{}")
    with pytest.raises(ModelError, match="damaged"):
        Listener(weights=tmp_path).transcribe(silence(1))


@needs_speech
def test_text_that_looks_like_an_option_is_only_spoken():
    with wave.open(io.BytesIO(speak("--version", "de"))) as sound:
        assert 0.3 < sound.getnframes() / sound.getframerate() < 3


def test_what_is_missing_is_named(monkeypatch):
    monkeypatch.setattr("askless.system.extras.find_spec", lambda _: None)
    monkeypatch.setenv("PATH", "")
    with pytest.raises(ExtraError, match=r'pip install "\.\[speech\]"'):
        Listener().transcribe(b"")
    with pytest.raises(ExtraError, match="espeak-ng"):
        speak("hello")
