"""What the servers for a PLC share: the handshake, its orders, and its memory through a restart."""

import json
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from askless.errors import DeviceError
from askless.line.handshake import Handshake, Retained, Trigger
from askless.line.health import Gauge
from askless.line.plc_orders import OrderFollower
from askless.line.settings import PlcSettings
from askless.line.worker import Worker
from askless.station.station import Station
from askless.system.files import replace_text

_SAVE_EVERY = 0.1  # seconds


def listen(settings: PlcSettings) -> socket.socket:
    try:
        return socket.create_server((settings.host, settings.port))
    except OSError as error:
        raise DeviceError(
            f"Cannot listen on {settings.host}:{settings.port}: {error.strerror}. `host` must be an address of this "
            "computer, and the port free; one below 1024 may need privileges."
        ) from error


class _Memory(Worker):
    """Keeps what a handshake retains in a file. It has a thread of its own, so that no PLC waits for the disk."""

    def __init__(self, handshake: Handshake, path: Path) -> None:
        super().__init__(Gauge(path.name))
        self._handshake, self._path = handshake, path
        with suppress(OSError, ValueError, TypeError):  # without it, only the first trigger is in doubt
            stored = Retained(**json.loads(path.read_bytes()))
            if all(type(value) is int and 0 <= value < 1 << 16 for value in stored):
                handshake.restore(stored)
        self._saved = handshake.retained

    def _work(self) -> None:
        while not self.stopping.wait(_SAVE_EVERY):
            self.save()

    def save(self) -> None:
        if (retained := self._handshake.retained) != self._saved:
            replace_text(self._path, json.dumps(retained._asdict()))
            self._saved = retained


class PlcServer(Worker):
    """Its own thread alone may read and write `handshake`, but for its `order`."""

    def __init__(
        self,
        name: str,
        settings: PlcSettings,
        folder: Path,
        on_trigger: Callable[[Trigger], None],
        is_online: Callable[[], bool],
    ) -> None:
        super().__init__(Gauge(name, "triggers", "late results", "overruns", "failures"))
        self.handshake = Handshake(settings.deadline, on_trigger, is_online, self.gauge)
        self._memory = _Memory(self.handshake, folder / f"{name}-handshake.json")
        self._helpers: list[Worker] = [self._memory]

    def follow_orders(self, station: Station) -> None:
        """Call it before `start`."""
        self._helpers.append(OrderFollower(self.handshake.order, station))

    def start(self) -> None:
        for helper in self._helpers:
            helper.start()
        super().start()

    def _end(self) -> None:
        for helper in self._helpers:
            helper.stopping.set()
            helper.join(None)
        self.gauge.stopped()
        self._memory.save()
