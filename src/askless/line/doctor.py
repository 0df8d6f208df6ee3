"""Checks each part of a line, and says what to fix. It moves nothing and publishes nothing."""

import timeit
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from ipaddress import ip_address
from itertools import islice
from pathlib import Path
from pkgutil import resolve_name
from typing import Literal

import cv2
import numpy as np

from askless.devices.camera import Frame
from askless.devices.ros import node_class
from askless.devices.scanner import find_scanner
from askless.errors import AsklessError
from askless.line.feed import source_of
from askless.line.health import describe
from askless.line.mqtt import Broker
from askless.line.opcua import load_identity
from askless.line.plc import listen
from askless.line.settings import (
    CameraSettings,
    LineSettings,
    MoverSettings,
    MqttSettings,
    OpcUaSettings,
    PlcSettings,
    RosSettings,
    ScannerSettings,
    WebhookSettings,
    load_line_settings,
)
from askless.line.sweep import open_mover
from askless.line.webhook import Receiver
from askless.perception.encoder import FINE, DinoColourEncoder
from askless.records.views import Pixels
from askless.settings import load_settings
from askless.system.extras import require

State = Literal["ok", "warning", "failed"]
_Found = tuple[State, str]

_FRAMES = 20  # enough for automatic exposure to settle
_LEAST_FPS = 10
_SLOW_VIEW = 0.07  # seconds: 3 items a second, of 3 views each, then leave too little for the rest
_BLURRED = 4.5  # pixels, across an edge


@dataclass(frozen=True)
class Finding:
    check: str
    state: State
    message: str


def examine(folder: Path, sources: Sequence[str] = ()) -> Iterator[Finding]:
    yield _run("model", partial(_check_model, folder))
    try:
        settings = load_line_settings(folder, sources)
    except AsklessError as error:
        yield Finding("settings", "failed", str(error))
        return
    if not settings.camera:
        yield Finding("camera", "warning", "None is set up. Give `--camera 0`, or add [[camera]] to line.toml.")
    for name, camera in zip(settings.camera_names, settings.camera, strict=True):
        frames: list[Frame] = []
        yield _run(name, partial(_check_camera, camera, folder, frames))
        if frames:
            left, top, right, bottom = (np.array(camera.region) * (frames[-1].image.shape[1::-1] * 2)).astype(int)
            image = frames[-1].image[top:bottom, left:right]
            yield Finding(f"{name} light", *check_light(image))
            yield Finding(f"{name} focus", *check_focus(image))
    yield from (_run(name, check) for name, check in _other_checks(settings, folder))


def _other_checks(settings: LineSettings, folder: Path) -> Iterator[tuple[str, Callable[[], _Found]]]:
    for number, scanner in enumerate(settings.scanner, 1):
        yield f"scanner {number}", partial(_check_scanner, scanner)
    if settings.belt.ocr:
        yield "ocr", _check_ocr
    if settings.mover:
        yield "mover", partial(_check_mover, settings.mover)
    if settings.mqtt:
        yield "mqtt", partial(_check_mqtt, settings.mqtt, folder)
    if settings.webhook:
        yield "webhook", partial(_check_webhook, settings.webhook, folder)
    if settings.ros:
        yield "ros", partial(_check_ros, settings.ros)
    if settings.modbus:
        yield "modbus", partial(_check_port, settings.modbus)
    if settings.opcua:
        yield "opcua", partial(_check_opcua, settings.opcua, folder)


def _run(name: str, check: Callable[[], _Found]) -> Finding:
    try:
        return Finding(name, *check())
    except Exception as error:  # noqa: BLE001  # one broken part must not hide the rest
        return Finding(name, "failed", describe(error))


def _check_model(folder: Path) -> _Found:
    settings = load_settings(folder)
    encoder = resolve_name(settings.encoder)() if settings.encoder else DinoColourEncoder.of(settings)
    crop = np.random.default_rng(0).integers(256, size=(224, 224, 3), dtype=np.uint8)
    encoder.encode(crop)
    seconds = min(timeit.repeat(partial(encoder.encode, crop), number=1, repeat=3))
    return check_pace(seconds, could_be_coarse=isinstance(encoder, DinoColourEncoder) and encoder.patches == FINE)


def check_pace(seconds: float, *, could_be_coarse: bool) -> _Found:
    found = f"A view takes {1000 * seconds:.0f} ms."
    if seconds <= _SLOW_VIEW:
        return "ok", found
    advice = f"{found} For a fast belt, close other programs, or set `views = 1` under [belt]."
    coarse = (
        ' `detail = "coarse"` in settings.toml is 5 times as fast, but misses small print. A station that has '
        "items then needs `askless reencode`."
    )
    return "warning", advice + coarse * could_be_coarse


def _check_camera(settings: CameraSettings, folder: Path, frames: list[Frame]) -> _Found:
    with closing(source_of(settings, folder).open()) as camera:
        frames += islice(iter(camera.read, None), _FRAMES)
    if len(frames) < 2:
        return "failed", "It gives fewer than two frames."
    height, width = frames[-1].image.shape[:2]
    recent = frames[len(frames) // 2 - 1 :]
    fps = (len(recent) - 1) / max(recent[-1].time - recent[0].time, 1e-3)
    found = f"{width} x {height} at {fps:.0f} frames a second."
    if fps < _LEAST_FPS:
        return "warning", f"{found} A moving belt needs more: add light, since dim scenes slow a camera down."
    return "ok", found


def check_light(image: Pixels) -> _Found:
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    if np.percentile(grey, 99) < 50:
        return "warning", "The picture is dark. Take off the lens cap, or add light."
    if (burnt := np.mean(grey > 250)) > 0.15:
        return "warning", f"{burnt:.0%} of the picture is burnt out. Shorten the exposure, or angle the lamp."
    return "ok", "Neither dark nor burnt out."


def check_focus(image: Pixels) -> _Found:
    """By the width of the sharpest edges, which does not depend on how much print there is, or on its contrast."""
    grey = cv2.GaussianBlur(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(np.float32), (3, 3), 0.5)
    rise = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((15, 15), np.uint8))
    slope = np.hypot(cv2.Sobel(grey, cv2.CV_32F, 1, 0), cv2.Sobel(grey, cv2.CV_32F, 0, 1)) / 8
    is_edge = (rise > 60) & (slope >= cv2.dilate(slope, np.ones((5, 5), np.uint8)))
    if np.count_nonzero(is_edge) < 20:
        return "warning", "There is too little print to judge by. Put an item under the camera and try again."
    if (width := float(np.percentile(rise[is_edge] / (slope[is_edge] + 1e-3), 25))) > _BLURRED:
        return "warning", f"Edges are {width:.1f} pixels wide. Focus on the top of an item, and turn autofocus off."
    return "ok", f"Edges are {width:.1f} pixels wide."


def _check_scanner(settings: ScannerSettings) -> _Found:
    find_scanner(settings.source, settings.baud)().close()
    return "ok", "It opens."


def _check_ocr() -> _Found:
    require("rapidocr", "ocr")
    return "ok", "Installed."


def _check_mover(settings: MoverSettings) -> _Found:
    open_mover(settings).close()
    if not settings.enabled:
        return "warning", "It answers, but motion is off. When the area is safe, set `enabled = true` under [mover]."
    return "ok", "It answers. Nothing was moved."


def _check_mqtt(settings: MqttSettings, folder: Path) -> _Found:
    with closing(Broker(settings, folder)) as broker:
        if not broker.reports_refusals:
            return "warning", f"{broker.address} is reached by MQTT 3.1.1, so a refused event is lost unnoticed."
        return "ok", f"{broker.address} accepts the connection."


def _check_webhook(settings: WebhookSettings, folder: Path) -> _Found:
    receiver = Receiver(settings, folder)
    receiver.probe()
    return "ok", f"{receiver.address} accepts the connection. Nothing was sent."


def _check_ros(settings: RosSettings) -> _Found:
    with closing(node_class(settings.version)()) as node:
        return "ok", f"Joined {node.network}. Nothing was sent."


def _check_opcua(settings: OpcUaSettings, folder: Path) -> _Found:
    load_identity(settings, folder)
    return _check_port(settings)


def _check_port(settings: PlcSettings) -> _Found:
    with listen(settings) as server:
        if ip_address(server.getsockname()[0]).is_loopback:
            return "warning", "Only this computer can connect. For a PLC, set `host` to this computer's address."
    return "ok", f"{settings.host}:{settings.port} is free."
