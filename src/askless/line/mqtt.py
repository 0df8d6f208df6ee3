"""Publishes decisions, corrections, orders' verdicts and health to an MQTT broker."""

import hashlib
import json
import socket
import ssl
import time
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from askless.devices.tls import client_context, explain, located
from askless.errors import DeviceError
from askless.line.health import Gauge
from askless.line.outbox import Outbox
from askless.line.settings import MqttSettings
from askless.records.health import Health
from askless.station.station import Station
from askless.system.extras import require

if TYPE_CHECKING:
    from paho.mqtt.reasoncodes import ReasonCode

_POLL = 0.05  # seconds
_OFFLINE = json.dumps({"online": False})
_TIMEOUT = 5  # seconds
_HEALTH_EVERY = 5.0  # seconds; and at once when a device goes up or down
_NO_SUBSCRIBERS, _OTHER_VERSION = 0x10, 0x84  # reason codes of MQTT 5


def client_id(settings: MqttSettings, folder: Path) -> str:
    """The same at every start. Every broker must accept 23 letters and digits."""
    station = json.dumps([socket.gethostname(), str(folder.resolve())])
    return settings.client_id or f"askless{hashlib.sha256(station.encode()).hexdigest()[:16]}"


def _tls(settings: MqttSettings, folder: Path) -> ssl.SSLContext | None:
    files = [located(file, folder) for file in (settings.ca_file, settings.cert_file, settings.key_file)]
    return client_context(*files) if settings.tls or any(files) else None


class Broker:
    """One connection, by MQTT 5 unless the settings or the broker ask for 3.1.1."""

    def __init__(self, settings: MqttSettings, folder: Path, *, will: tuple[str, str] | None = None) -> None:
        require("paho", "mqtt")
        self._settings, self._id, self._tls = settings, client_id(settings, folder), _tls(settings, folder)
        self.topic, self._port = settings.topic.rstrip("/"), settings.port or (8883 if self._tls else 1883)
        self.address, self.reports_refusals = f"{settings.host}:{self._port}", settings.version == "5"
        self._replies: list[ReasonCode] = []
        reply = self._connect(will)
        if reply == _OTHER_VERSION:
            self.close()
            self.reports_refusals = False
            reply = self._connect(will)
        if reply.is_failure:
            self.close()
            raise DeviceError(
                f"The broker at {self.address} says: {reply}. Check `username` and `password`, and any `client_id` "
                "or `cert_file` that it expects."
            )

    def publish(self, subtopic: str, text: str, *, retain: bool = False) -> "ReasonCode":
        """Returns the broker's reply, which may be a refusal."""
        self._client.publish(f"{self.topic}/{subtopic}", text, qos=1, retain=retain)
        return self._await_reply()

    def idle(self, seconds: float) -> None:
        if self._client.loop(seconds) and not self._replies:
            hint = "" if self._was_accepted else " Check whether it needs `tls`, a `cert_file` or another `version`."
            raise DeviceError(f"The line to the broker at {self.address} dropped.{hint}")

    def close(self) -> None:
        """Without a goodbye, so that the broker publishes the will."""
        if connection := self._client.socket():
            connection.close()

    def _connect(self, will: tuple[str, str] | None) -> "ReasonCode":
        from paho.mqtt.client import Client, MQTTv5, MQTTv311
        from paho.mqtt.enums import CallbackAPIVersion

        settings, protocol = self._settings, MQTTv5 if self.reports_refusals else MQTTv311
        self._client, self._was_accepted = Client(CallbackAPIVersion.VERSION2, self._id, protocol=protocol), False
        replies = self._replies

        def note(_client: Client, _data: object, _about: object, reason: "ReasonCode", _properties: object) -> None:
            replies.append(reason)

        self._client.on_connect = self._client.on_publish = note
        if settings.username:
            self._client.username_pw_set(
                settings.username, settings.password.get_secret_value() if settings.password else None
            )
        if will:
            self._client.will_set(f"{self.topic}/{will[0]}", will[1], qos=1, retain=True)
        if self._tls:
            self._client.tls_set_context(self._tls)
        try:
            self._client.connect(settings.host, self._port, keepalive=2 * _TIMEOUT)
        except OSError as error:
            raise DeviceError(f"Cannot reach a broker at {self.address}: {explain(error)}") from error
        reply, self._was_accepted = self._await_reply(), True
        return reply

    def _await_reply(self) -> "ReasonCode":
        deadline = time.monotonic() + _TIMEOUT
        while not self._replies:
            if time.monotonic() > deadline:
                self.close()
                raise DeviceError(f"The broker at {self.address} does not answer.")
            self.idle(_POLL)
        return self._replies.pop()


class _Link:
    def __init__(self, broker: Broker, health: Callable[[], list[Health]], gauge: Gauge) -> None:
        self._broker, self._health, self._gauge = broker, health, gauge
        self._told: list[bool] | None = None
        self._told_at, self._trouble = 0.0, ""

    def send(self, kind: str, message: dict[str, Any]) -> None:
        reply = self._broker.publish(kind, json.dumps(message))
        if reply.is_failure:
            raise DeviceError(f"{self._refusal(kind, reply)} Events wait until its access list allows the topic.")
        self._gauge.count("unheard events", reply == _NO_SUBSCRIBERS)

    def tend(self, seconds: float) -> None:
        """A broker that refuses only the health still gets the events."""
        broker, devices = self._broker, self._health()
        if self._told != (states := [each.up for each in devices]) or time.monotonic() - self._told_at > _HEALTH_EVERY:
            report = {"online": True, "time": time.time(), "devices": [asdict(each) for each in devices]}
            reply = broker.publish("health", json.dumps(report), retain=True)
            self._told, self._told_at = states, time.monotonic()
            self._trouble = f" {self._refusal('health', reply)}" if reply.is_failure else ""
        broker.idle(seconds)

    def describe(self) -> str:
        version = "" if self._broker.reports_refusals else " by MQTT 3.1.1, which does not report a refused event"
        return f"Connected to {self._broker.address}{version}.{self._trouble}"

    def close(self) -> None:
        self._broker.close()

    def _refusal(self, subtopic: str, reply: "ReasonCode") -> str:
        return f"The broker refuses {self._broker.topic}/{subtopic}: {reply}."


class Publisher(Outbox):
    def __init__(self, settings: MqttSettings, station: Station, health: Callable[[], list[Health]]) -> None:
        require("paho", "mqtt")
        _tls(settings, station.folder)  # no retry would mend a missing file
        super().__init__("mqtt", station, "unheard events")
        self._settings, self._health = settings, health

    def _connect(self) -> _Link:
        return _Link(Broker(self._settings, self._station.folder, will=("health", _OFFLINE)), self._health, self.gauge)
