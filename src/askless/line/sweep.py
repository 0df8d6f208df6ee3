"""Looks closer at an item on a bench, with an arm or a turntable."""

import time
from collections.abc import Callable
from pkgutil import resolve_name
from threading import Event, Lock

from askless.devices.camera import PATIENCE, Frame
from askless.devices.denso import DensoArm
from askless.devices.grbl import GrblTurntable
from askless.devices.mover import Mover
from askless.errors import DeviceError, SettingsError
from askless.line.album import Shot
from askless.line.feed import Feed
from askless.line.health import Gauge, describe
from askless.line.settings import MoverSettings
from askless.line.track import Track
from askless.line.tracker import Pass
from askless.line.watcher import Watcher
from askless.records.views import Sighting, View
from askless.station.inspection import Inspection
from askless.station.station import Station
from askless.station.sweeping import sweep

_DRIVERS: dict[str, Callable[[str, float], Mover]] = {"denso": DensoArm, "grbl": GrblTurntable}


def open_mover(settings: MoverSettings) -> Mover:
    """Connects, and moves nothing."""
    try:
        driver = _DRIVERS.get(settings.driver) or resolve_name(settings.driver)
    except (ImportError, AttributeError, ValueError) as error:
        raise SettingsError(f"Setting `mover.driver`: cannot load {settings.driver!r}: {error}") from error
    return driver(settings.address, settings.speed)


class Sweeper:
    """After any error it halts, releases, and moves no more until a person starts the line again."""

    def __init__(self, settings: MoverSettings, station: Station, watcher: Watcher, feed: Feed) -> None:
        self.gauge = Gauge("mover", "sweeps", "moves", "failures")
        self._settings, self._station, self._watcher, self._feed = settings, station, watcher, feed
        self._carries_camera = settings.driver != "grbl" if settings.carries_camera is None else settings.carries_camera
        self._mover: Mover | None = None
        self._stopped, self._releasing = Event(), Lock()

    def start(self) -> None:
        """Goes home before any camera starts, so that the empty bench is learned from there."""
        if not self._settings.enabled:
            self.gauge.down("Motion is off. Set `enabled = true` under [mover] to allow it.")
            return
        try:
            self._mover = open_mover(self._settings)
            self._move(self._settings.home)
            self.gauge.up("At home.")
        except Exception as error:  # noqa: BLE001  # the user's own driver may raise anything
            self._give_up(error)

    def sweep(self, passed: Pass, inspection: Inspection, glance: Sighting) -> bool:
        """False if views were added that may not be of this item."""
        track = passed.track
        if self._mover is None or not self._feed.is_live or not self._await_clear(track):
            return True
        self.gauge.count("sweeps")
        with self._watcher.paused():
            try:
                sweep(self._station, inspection, glance, self._settings.poses, self._visit)
                self._move(self._settings.home)
                scene = self._watcher.lead.finder.find(self._fresh_frame(self._watcher.feeds[0]))
            except Exception as error:  # noqa: BLE001
                self._give_up(error)
                return False
        return scene is not None and track.is_still_there(scene)

    def close(self) -> None:
        self._stopped.set()
        with self._releasing:
            mover, self._mover = self._mover, None
            if mover is None:
                return
            try:
                try:
                    mover.halt()
                finally:
                    mover.close()
            except Exception as error:  # noqa: BLE001
                self.gauge.down(f"The halt was not confirmed: use the emergency stop. {describe(error)}")

    def _await_clear(self, track: Track) -> bool:
        """Whether the item lies still with nothing else in view, such as a hand. This is no safety function."""
        deadline = time.monotonic() + PATIENCE
        while not track.is_gone and time.monotonic() < deadline:
            if self._watcher.lead.things == [track] and not track.is_hidden and track.seen - track.still_since > 0.2:
                return True
            if self._stopped.wait(0.02):
                break
        return False

    def _visit(self, pose: str) -> View | None:
        self._move(pose)
        return self._view(self._fresh_frame(self._feed), pose)

    def _give_up(self, error: Exception) -> None:
        if self._stopped.is_set():
            return
        self.gauge.count("failures")
        self.gauge.down(f"{describe(error)} Motion is off until the line is started again.")
        self.close()

    def _move(self, pose: str) -> None:
        if (mover := self._mover) is None or self._stopped.is_set():
            raise DeviceError("Motion has been stopped.")
        mover.move_to(pose)
        self.gauge.count("moves")

    def _fresh_frame(self, feed: Feed) -> Frame:
        settled = time.monotonic() + self._settings.settle_seconds
        while not self._stopped.wait(0.01) and time.monotonic() < settled + PATIENCE:
            if (frame := feed.latest) and frame.time >= settled:
                return frame
        raise DeviceError(f"No frame came from {feed.name}.")

    def _view(self, frame: Frame, pose: str) -> View | None:
        if self._carries_camera:  # the bench looks different from each pose, so only depth can cut the item out
            return View(frame.image, depth=frame.depth, intrinsics=frame.intrinsics, pose=pose)
        scene = self._watcher.trackers[self._feed.name].finder.find(frame)
        if not scene or not scene.blobs or (blob := max(scene.blobs, key=lambda blob: blob.area)).edges:
            return None
        return Shot.take(scene, blob, pose).view
