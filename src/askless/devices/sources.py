"""Which driver a camera's `source` means."""

import os
import re
from functools import partial
from pathlib import Path

from askless.devices import opencv, realsense, ros, rosbag
from askless.devices.camera import Mode, Source
from askless.devices.tls import SYSTEM, Trust, client_context
from askless.errors import SettingsError
from askless.system.extras import require

_BAG_SUFFIXES = (".mcap", ".db3", ".bag")


def anchored(source: str, folder: Path) -> str:
    """With any path in it made absolute."""
    kind, path = _parse(source)
    if path is None:
        return source
    return f"{'realsense:' if kind == 'realsense' else ''}{folder / os.path.expanduser(path)}"  # noqa: PTH111


def is_stream(source: str) -> bool:
    return _parse(source.strip())[0] == "stream"


def find_source(
    source: str,
    folder: Path,
    mode: Mode,
    *,
    topic: str | None = None,
    depth_topic: str | None = None,
    trust: Trust = SYSTEM,
) -> Source:
    """Fails at once on what no retry would mend: a missing file or extra. Paths start from `folder`."""
    kind, name = _parse(source := anchored(source.strip(), folder))
    if kind == "usb":
        return Source(partial(opencv.UsbCamera, int(source) if source.isdecimal() else source, mode), is_live=True)
    if kind == "stream":
        scheme, _, rest = source.partition(":")
        if trust.ca_file:
            client_context(trust.ca_file)
        return Source(partial(opencv.Stream, f"{scheme.lower()}:{rest}", trust), is_live=True)
    if kind == "ros":
        node = ros.node_class(int(source[3]))
        topics = [ros.checked_topic(each) for each in (source[5:] or topic or "", depth_topic) if each is not None]
        return Source(partial(ros.RosCamera, node, *topics), is_live=True)
    path = _existing(name) if name else None
    if kind == "realsense" or path is None:
        require("pyrealsense2", "realsense")
        serial = "" if path else source.partition(":")[2]
        return Source(partial(realsense.RealSense, mode, serial=serial, recording=path), is_live=path is None)
    if path.is_dir() or path.suffix.lower() in _BAG_SUFFIXES:
        require("rosbags", "ros")
        return Source(partial(rosbag.Bag, path, topic, depth_topic), is_live=False)
    return Source(partial(opencv.VideoFile, path), is_live=False)


def _parse(source: str) -> tuple[str, str | None]:
    """Its kind, and the path in it if it is a recording."""
    scheme, _, rest = source.partition(":")
    if scheme.lower() == "realsense":
        return "realsense", None if rest.isdecimal() else rest or None
    if scheme.lower() in ("ros1", "ros2"):
        return "ros", None
    if source.isdecimal() or source.startswith("/dev/v"):
        return "usb", None
    return ("stream", None) if re.match(r"(rtsps?|https?)://", source, re.IGNORECASE) else ("file", source)


def _existing(name: str) -> Path:
    if os.path.exists(name):  # noqa: PTH110  # false, and no error, for a name that is too long
        return Path(name)
    may_hold_password = re.search(r"[@=:]", name[2:])  # a mistyped address
    problem = "The camera's source is no file" if may_hold_password else f"There is no file {name!r}"
    raise SettingsError(
        f'{problem}. A camera is a number such as 0, an address that starts with rtsp:// or http://, "realsense", '
        'a topic such as "ros2:/camera/image_raw", a video file or a ROS bag.'
    )
