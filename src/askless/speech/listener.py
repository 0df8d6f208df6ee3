"""Turns a recording into text with Whisper."""

import io
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askless.errors import InputError
from askless.records.words import language_code
from askless.system.extras import require

MAX_BYTES = 12_000_000
MAX_SECONDS = 30  # what Whisper hears at once
RATE = 16_000  # samples a second
FORMATS = "matroska,webm,ogg,mov,mp4,wav,mp3,flac"  # no playlists, which would have other files or addresses opened
_WHISPERS_CODES = {"fil": "tl", "jv": "jw", "nb": "no"}  # Filipino, Javanese and Norwegian Bokmål


class Listener:
    """Any thread may call it. The model loads at the first recording, from the folder `weights` or else the hub."""

    def __init__(self, language: str = "en", weights: Path | None = None) -> None:
        code = language_code(language)
        self._language, self._weights = _WHISPERS_CODES.get(code, code), weights
        self._model: Any = None
        self._lock = Lock()

    @staticmethod
    def check_installed() -> None:
        """Raises `ExtraError`, which says what to install."""
        require("faster_whisper", "speech")

    def transcribe(self, recording: bytes) -> str:
        """Takes what a browser records (WebM, Ogg or MP4), or WAV, MP3 or FLAC. Empty if nobody spoke."""
        self.check_installed()
        samples = _decode(recording)
        with self._lock:
            if self._model is None:
                from askless.speech.whisper import load_whisper

                self._model = load_whisper(self._weights)
            if self._language not in self._model.supported_languages:
                raise InputError(f"Whisper does not know the language {self._language!r}.")
            # Without the voice detector, Whisper makes up words for silence.
            segments, _ = self._model.transcribe(
                samples, language=self._language, vad_filter=True, without_timestamps=True, temperature=0
            )
            return " ".join(segment.text.strip() for segment in segments)


def _decode(recording: bytes) -> NDArray[np.float32]:
    import av

    if len(recording) > MAX_BYTES:
        raise InputError(f"A recording can have {MAX_BYTES // 10**6} MB at most.")
    resampler, length = av.AudioResampler("flt", "mono", RATE), 0
    pieces = [np.zeros(0, np.float32)]
    try:
        with av.open(io.BytesIO(recording), "r", options={"format_whitelist": FORMATS}) as container:
            if not container.streams.audio:
                raise InputError("The recording has no sound.")
            for frame in container.decode(audio=0):
                length += frame.samples
                if length > MAX_SECONDS * frame.sample_rate:
                    raise InputError(f"A recording can last {MAX_SECONDS} seconds at most.")
                pieces += [np.asarray(each.to_ndarray()[0], np.float32) for each in resampler.resample(frame)]
    except av.FFmpegError as error:
        raise InputError("The recording is empty, damaged, or not WebM, Ogg, MP4, WAV, MP3 or FLAC.") from error
    return np.concatenate(pieces)
