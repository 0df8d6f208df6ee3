"""Barcode scanners that send a line for each read: over TCP, a serial port or the keyboard."""

import os
import re
import socket
import sys
from collections.abc import Callable
from functools import partial
from typing import Protocol

from askless.devices.address import host_and_port
from askless.errors import DeviceError
from askless.system.extras import require

_POLL = 0.1  # seconds
_BROKEN_OFF = 1.0  # seconds of silence within a read
_MAX_READ = 8192  # bytes: more than any symbol holds
_ENDINGS = re.compile(rb"[\r\n\t\x02\x03]")  # STX and ETX frame a read on many fixed scanners


class Scanner(Protocol):
    """Open from the moment it is made. Making it and reading it raise `DeviceError`."""

    def read(self) -> list[str]:
        """The reads that have just come, often none."""

    def close(self) -> None: ...


def find_scanner(source: str, baud: int) -> Callable[[], Scanner]:
    """`source` is "keyboard", "tcp://HOST:PORT" or a serial port."""
    if source.lower() == "keyboard":
        return KeyboardScanner
    if source.lower().startswith("tcp://"):
        return partial(TcpScanner, *host_and_port(source))
    require("serial", "serial")
    return partial(SerialScanner, source, baud)


class _Lines:
    def __init__(self, receive: Callable[[], bytes | None]) -> None:
        """`receive` gives None after a silence, and nothing once the other end has gone."""
        self._receive, self._unread, self._silences = receive, b"", 0

    def read(self) -> list[str]:
        try:
            data = self._receive()
        except TimeoutError:
            data = None
        except OSError as error:
            raise DeviceError(f"The line to the scanner dropped: {error}.") from error
        if data == b"":
            raise DeviceError("The scanner has hung up.")
        *lines, self._unread = _ENDINGS.split(self._unread + (data or b""))
        # Part of a code is another code, so a read that breaks off is never used.
        self._silences = self._silences + 1 if data is None and self._unread else 0
        if len(self._unread) > _MAX_READ or self._silences * _POLL > _BROKEN_OFF:
            raise DeviceError("A read came without its end. Set the scanner's suffix to CR or LF, and check its baud.")
        return [text for line in lines if (text := line.decode("utf-8", "replace").strip(" "))]


class TcpScanner(_Lines):
    def __init__(self, host: str, port: int) -> None:
        try:
            self._socket = socket.create_connection((host, port), timeout=3)
        except OSError as error:
            raise DeviceError(f"No scanner answers at {host}:{port}: {error}.") from error
        self._socket.settimeout(_POLL)
        # A scanner that loses power says nothing, and neither does an idle one.
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for name in ("TCP_KEEPIDLE", "TCP_KEEPALIVE", "TCP_KEEPINTVL", "TCP_KEEPCNT"):
            if hasattr(socket, name):
                self._socket.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), 3)
        super().__init__(partial(self._socket.recv, 4096))

    def close(self) -> None:
        self._socket.close()


class SerialScanner(_Lines):
    def __init__(self, port: str, baud: int) -> None:
        import serial

        try:
            self._port = serial.Serial(port, baud, timeout=_POLL, exclusive=True)
        except OSError as error:
            raise DeviceError(f"The scanner's port does not open: {error}.") from error
        super().__init__(lambda: self._port.read(self._port.in_waiting or 1) or None)

    def close(self) -> None:
        self._port.close()


class KeyboardScanner(_Lines):
    """A scanner that types into this program's terminal. `read` waits for a line."""

    def __init__(self) -> None:
        # Not `sys.stdin.readline`: a thread that waits in it holds a lock, and Python aborts on the way out.
        super().__init__(lambda: os.read(sys.stdin.fileno(), 4096))

    def close(self) -> None:
        """The terminal is not ours to close."""
