"""A turntable on the X axis of a GRBL controller, set up so that one unit is one degree."""

import re
import time
from threading import Event, Lock, RLock

from askless.devices.mover import LONGEST_MOVE
from askless.errors import DeviceError
from askless.system.extras import require

POSE = re.compile(r"-?[0-9]{1,3}(\.[0-9]+)?")  # degrees
_FULL_SPEED = 21_600  # degrees a minute: one turn a second
_FEED_HOLD, _RESET, _STATUS = b"!", b"\x18", b"?"
_STATE = re.compile(r"<([A-Za-z]+(?::[0-9]+)?)[|,>]")
_AT_REST = ("Idle", "Hold:0", "Door:0", "Door:1", "Alarm", "Check", "Sleep")
_POLL = 0.1  # seconds between status reports; GRBL asks for 10 a second at most


class GrblTurntable:
    """`speed` is in percent of one turn a second."""

    def __init__(self, port: str, speed: float, *, timeout: float = 5.0) -> None:
        require("serial", "serial")
        import serial

        self._feed, self._timeout = _FULL_SPEED * speed / 100, timeout
        self._halted, self._writing, self._reading, self._unread = Event(), RLock(), Lock(), b""
        try:
            self._port = serial.Serial(port, 115_200, timeout=0.05, write_timeout=timeout, exclusive=True)
        except OSError as error:
            raise DeviceError(f"The turntable's port does not open: {error}.") from error
        try:
            self._write(_RESET)
            self._await("Grbl", timeout)
            if (state := self._status()[0]) != "Idle":
                raise DeviceError(
                    f"The turntable is locked: its state is {state!r}. With homing on, GRBL locks itself whenever it "
                    "starts, and most boards start when their port is opened. Turn homing off with `$22=0`, or clear "
                    "the cause yourself."
                )
        except DeviceError:
            self.close()
            raise

    def move_to(self, pose: str) -> None:
        if not POSE.fullmatch(pose):
            raise DeviceError(f"A pose is an angle in degrees, such as 90, not {pose!r}.")
        with self._reading:
            self._command(f"G21 G90 G1 X{pose} F{self._feed:.0f}", self._timeout)
            self._command("G4 P0.01", LONGEST_MOVE)  # `ok` means only queued, but a dwell's comes after the move

    def halt(self) -> None:
        """The reset forgets the rest of the move. Sent while the table still turns, it loses the position too."""
        self._halted.set()
        self._write(_FEED_HOLD)
        try:
            with self._reading:
                self._await_rest()
        finally:
            self._write(_RESET)  # even if the board is silent: a lost position is better than a table that turns

    def close(self) -> None:
        self._port.close()

    def _await_rest(self) -> None:
        deadline, before = time.monotonic() + LONGEST_MOVE, ""
        while time.monotonic() < deadline:
            state, report = self._status()
            # GRBL 0.9 does not say when a hold is complete, but its position then stays the same.
            if state in _AT_REST or (state == "Hold" and report == before):
                return
            before = report
            time.sleep(_POLL)
        raise DeviceError(f"The turntable did not come to rest in {LONGEST_MOVE:g} s.")

    def _status(self) -> tuple[str, str]:
        """The state, and the whole report."""
        self._write(_STATUS)
        deadline = time.monotonic() + self._timeout
        while not (found := _STATE.match(line := self._read_line(deadline))):
            if line.startswith("Grbl"):  # it was still starting, and has forgotten the question
                self._write(_STATUS)
        return found[1], line

    def _command(self, line: str, timeout: float) -> None:
        with self._writing:
            if not self._halted.is_set():
                self._write(f"{line}\n".encode())
        self._await("ok", timeout)

    def _write(self, data: bytes) -> None:
        try:
            with self._writing:
                self._port.write(data)
        except OSError as error:
            raise DeviceError(f"The line to the turntable dropped: {error}.") from error

    def _await(self, start: str, timeout: float) -> None:
        deadline = time.monotonic() + timeout
        while not self._halted.is_set():
            line = self._read_line(deadline)
            if line.lower().startswith(start.lower()):
                return
            if line.startswith(("error", "ALARM")):
                raise DeviceError(f"The turntable says {line!r}. If it is locked, home or unlock it yourself.")
        raise DeviceError("The turntable was halted.")

    def _read_line(self, deadline: float) -> str:
        """Empty if no whole line has come within a moment."""
        if time.monotonic() > deadline:
            raise DeviceError("The turntable did not answer in time. Does it run GRBL at 115200 baud?")
        try:
            self._unread += self._port.readline()
        except OSError as error:
            raise DeviceError(f"The line to the turntable dropped: {error}.") from error
        if not self._unread.endswith(b"\n"):
            return ""
        line, self._unread = self._unread, b""
        return line.decode("ascii", "replace").strip()
