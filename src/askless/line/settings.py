"""A line's settings: `line.toml` in the station's folder."""

import re
from base64 import b64decode
from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias
from urllib.parse import urlsplit

import tomlkit
from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationError, model_validator

from askless.devices import denso, grbl
from askless.devices.ros import checked_topic
from askless.devices.sources import anchored, is_stream
from askless.errors import SettingsError
from askless.settings import AnySpelling, OneOrMore, Section, listed, read_toml
from askless.system.files import replace_text

FILE_NAME = "line.toml"

Region: TypeAlias = tuple[float, float, float, float]  # left, top, right, bottom, as shares of the frame
WHOLE: Region = (0.0, 0.0, 1.0, 1.0)


def checked_region(region: Sequence[float]) -> Region:
    if len(region) == 4:
        left, top, right, bottom = (round(float(share), 4) for share in region)
        if 0 <= left <= right - 0.05 and 0 <= top <= bottom - 0.05 and right <= 1 and bottom <= 1:
            return left, top, right, bottom
    raise SettingsError(
        "A region is [left, top, right, bottom], as shares of the frame from 0 to 1, at least 0.05 apart"
    )


_Text = Annotated[str, BeforeValidator(lambda value: str(value) if type(value) in (int, float) else value)]
_Port = Annotated[int, Field(ge=1, le=65535)]


class CameraSettings(Section):
    name: str | None = Field(default=None, pattern=r"^[\w -]{1,40}$")
    source: _Text | None = Field(default=None, repr=False, min_length=1)  # may hold a password
    region: Annotated[tuple[float, ...], AfterValidator(checked_region)] = WHOLE
    width: int = Field(default=1280, ge=64)
    height: int = Field(default=720, ge=64)
    fps: int = Field(default=30, ge=1)
    latency: float | None = Field(default=None, ge=0, le=1)
    pace: bool = False
    topic: str | None = None
    depth_topic: str | None = None
    ca_file: Path | None = None
    certificate_name: str | None = Field(default=None, min_length=1)


class BeltSettings(Section):
    mode: Annotated[Literal["belt", "bench"], AnySpelling] = "belt"
    find_by: Annotated[Literal["auto", "colour", "depth"], AnySpelling] = "auto"
    min_size: float | None = Field(default=None, gt=0, lt=0.5)
    min_travel: float = Field(default=0.3, gt=0, lt=1)
    skip_marks: bool = True
    part_touching: bool = False
    min_height: float = Field(default=0.015, gt=0, lt=1)
    still_seconds: float = Field(default=0.5, ge=0.2, le=60)
    views: int = Field(default=3, ge=1, le=12)
    ocr: bool = False

    @property
    def least_size(self) -> float:
        """Of an item that stands out clearly and rides along by itself."""
        return self.min_size or 0.001

    @property
    def sure_size(self) -> float:
        """Of any other."""
        return self.min_size or 0.005


class MoverSettings(Section):
    enabled: bool = Field(default=False, strict=True)
    driver: str
    address: str = Field(default="", repr=False)
    poses: tuple[_Text, ...] = Field(min_length=1)
    home: _Text
    speed: float = Field(default=10, ge=0.1, le=100)
    settle_seconds: float = Field(default=0.3, ge=0, le=10)
    camera: str | None = None
    carries_camera: bool | None = None

    @model_validator(mode="after")
    def _check_poses(self) -> Self:
        known = {"denso": (denso.POSE, 'taught on the pendant, such as "P1"'), "grbl": (grbl.POSE, "in degrees")}
        if self.driver in known:
            pattern, kind = known[self.driver]
            if wrong := [pose for pose in (*self.poses, self.home) if not pattern.fullmatch(pose)]:
                raise ValueError(f"Poses must be {kind}, not {wrong[0]!r}")
        elif ":" not in self.driver:
            raise ValueError(f'`driver` must be "denso", "grbl" or "module:Class", not {self.driver!r}')
        return self


class ScannerSettings(Section):
    source: str = Field(min_length=1)
    baud: int = Field(default=9600, ge=300)
    window: float = Field(default=0.5, ge=0, le=10)
    delay: float = Field(default=0, ge=-10, le=10)
    no_read: str = ""


class MqttSettings(Section):
    host: str = Field(pattern=r"^([\w.-]+|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:]*)$")
    port: _Port | None = None
    topic: str = Field(default="askless", pattern=r"^[^#+$\x00][^#+\x00]*$")
    username: _Text | None = None
    password: SecretStr | None = None
    tls: bool = False
    ca_file: Path | None = None
    cert_file: Path | None = None
    key_file: Path | None = None
    version: Annotated[Literal["5", "3.1.1"], BeforeValidator(str)] = "5"
    client_id: _Text | None = Field(default=None, min_length=1, max_length=1000)

    @model_validator(mode="after")
    def _check_key(self) -> Self:
        if self.key_file and not self.cert_file:
            raise ValueError("`key_file` goes with `cert_file`")
        return self


def _checked_url(url: SecretStr) -> SecretStr:
    with suppress(ValueError):
        parts = urlsplit(text := url.get_secret_value())
        is_plain = re.fullmatch(r"[!-~]+", text) and (parts.hostname or "").encode("idna")
        if is_plain and parts.scheme in ("http", "https") and parts.port != 0:
            return url
    raise ValueError("It must be an http:// or https:// address, with any space or accent percent-encoded")


def _key_of(secret: SecretStr) -> bytes:
    with suppress(ValueError):
        text = secret.get_secret_value().removeprefix("whsec_").rstrip("=")
        if len(key := b64decode(text + "=" * (-len(text) % 4), validate=True)) >= 24:
            return key
    raise ValueError("`secret` must be 24 random bytes or more, in base64. `openssl rand -base64 32` makes one")


class WebhookSettings(Section):
    url: Annotated[SecretStr, AfterValidator(_checked_url)]  # may hold a token
    secret: SecretStr
    ca_file: Path | None = None

    @property
    def key(self) -> bytes:
        return _key_of(self.secret)

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        _key_of(self.secret)
        if self.ca_file and urlsplit(self.url.get_secret_value()).scheme != "https":
            raise ValueError("`ca_file` needs an https:// address")
        return self


class RosSettings(Section):
    version: Literal[1, 2] = 2
    topic: Annotated[str, AfterValidator(checked_topic)] = "/askless/events"


class PlcSettings(Section):
    host: str = "127.0.0.1"
    port: _Port
    deadline: float = Field(default=0.5, gt=0, le=600)


class ModbusSettings(PlcSettings):
    port: _Port = 5020


class OpcUaSettings(PlcSettings):
    port: _Port = 4840
    cert_file: Path | None = None
    key_file: Path | None = None
    username: _Text | None = None
    password: SecretStr | None = None

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if bool(self.cert_file) != bool(self.key_file):
            raise ValueError("`cert_file` and `key_file` go together")
        if bool(self.username) != bool(self.password):
            raise ValueError("`username` and `password` go together")
        if self.username and not self.cert_file:
            raise ValueError("A password needs `cert_file` and `key_file`, or it would cross the network in the clear")
        return self


class LineSettings(Section):
    camera: Annotated[tuple[CameraSettings, ...], OneOrMore] = ()
    belt: BeltSettings = BeltSettings()
    mover: MoverSettings | None = None
    scanner: Annotated[tuple[ScannerSettings, ...], OneOrMore] = ()
    mqtt: MqttSettings | None = None
    webhook: WebhookSettings | None = None
    ros: RosSettings | None = None
    modbus: ModbusSettings | None = None
    opcua: OpcUaSettings | None = None

    @property
    def camera_names(self) -> list[str]:
        return [each.name or f"camera {number}" for number, each in enumerate(self.camera, 1)]

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        names = self.camera_names
        if len(set(names)) < len(names):
            raise ValueError("Each camera needs a name of its own")
        if self.mover and self.mover.camera not in (None, *names):
            raise ValueError(f"`mover.camera` must be one of {names}")
        if self.mover and self.mover.enabled and self.belt.mode != "bench":
            raise ValueError('A mover needs an item that stays. Set `mode = "bench"` under [belt]')
        is_timed = self.modbus or self.opcua or self.scanner or len(names) > 1 or (self.mover and self.mover.enabled)
        for name, camera in zip(names, self.camera, strict=True):
            if is_timed and camera.latency is None and is_stream(camera.source or ""):
                raise ValueError(
                    f"A network camera's pictures come late, so {name} could pair a trigger, scan or view with the "
                    "wrong item. Film a stopwatch beside its live picture, and set its `latency` in seconds"
                )
        return self


def load_line_settings(folder: Path, sources: Sequence[str] = ()) -> LineSettings:
    """`sources` take the place of the cameras' own, in order. A path among them starts from the current folder."""
    path = folder / FILE_NAME
    stored = read_toml(path)
    cameras = listed(stored.get("camera", []))
    if isinstance(cameras, list) and all(isinstance(each, dict) for each in cameras):
        stored["camera"] = cameras = cameras + [{} for _ in sources[len(cameras) :]]
        for camera, source in zip(cameras, sources, strict=False):
            camera["source"] = anchored(source, Path.cwd())
    try:
        return LineSettings.model_validate(stored)
    except ValidationError as error:
        raise SettingsError("\n".join(_explain(fault, path) for fault in error.errors())) from None


def save_region(folder: Path, camera: int, region: Region) -> None:
    """`camera` counts from 0. All else in the file stays as it was typed."""
    path = folder / FILE_NAME
    load_line_settings(folder)  # somebody may have broken it since the start
    document = tomlkit.parse(path.read_bytes().decode("utf-8-sig") if path.exists() else "")
    tables = document.setdefault("camera", tomlkit.aot())
    if isinstance(tables, dict) and camera:
        raise SettingsError(f"To save a second camera's region, change [camera] to [[camera]] in {path}.")
    while isinstance(tables, list) and len(tables) <= camera:
        tables.append({})
    (tables if isinstance(tables, dict) else tables[camera])["region"] = list(region)
    replace_text(path, tomlkit.dumps(document))


_SECTIONS: dict[str, type[Section]] = {
    "camera": CameraSettings,
    "belt": BeltSettings,
    "mover": MoverSettings,
    "scanner": ScannerSettings,
    "mqtt": MqttSettings,
    "webhook": WebhookSettings,
    "ros": RosSettings,
    "modbus": ModbusSettings,
    "opcua": OpcUaSettings,
}
_PATTERNS = {
    "name": "Use up to 40 letters, digits, spaces and dashes",
    "host": "Give only a name or an IP address; `port`, `username` and `password` are settings of their own",
    "topic": "A topic cannot be empty, hold # or +, or start with $",
}


def _explain(fault: Any, path: Path) -> str:
    """Never with the value, which may be a password."""
    keys = [part for part in fault["loc"] if isinstance(part, str)]
    name = ".".join(keys)
    if fault["type"] != "extra_forbidden":
        problem = _PATTERNS[keys[-1]] if fault["type"] == "string_pattern_mismatch" else fault["msg"]
        return f"{f'Setting `{name}` in ' if name else ''}{path}: {problem.removeprefix('Value error, ')}."
    key, siblings = keys[-1].lower(), (_SECTIONS[keys[0]] if len(keys) > 1 else LineSettings).model_fields
    homes = [f"[{section}]" for section, model in _SECTIONS.items() if key in model.model_fields]
    if homes and key not in siblings:
        return f"Unknown setting `{name}` in {path}. It belongs under {' or '.join(homes)}."
    close = get_close_matches(key, siblings, n=1)
    advice = f"Did you mean `{close[0]}`?" if close else f"Known here: {', '.join(siblings)}."
    return f"Unknown setting `{name}` in {path}. {advice}"
