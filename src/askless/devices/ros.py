"""Live ROS, of either version. Neither needs ROS to be installed here."""

import re
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import Protocol

from askless.devices.camera import PATIENCE, Frame
from askless.devices.ros_images import COMPRESSED_IMAGE, IMAGE, Pairing, Received
from askless.errors import DeviceError, SettingsError
from askless.system.extras import require

_DISCOVERY = 10.0  # seconds for the first frame


class Node(Protocol):
    """Joins the network that ROS's own environment variables name. Every method may raise `DeviceError`."""

    network: str  # for messages

    def subscribe(self, topic: str, kind: str) -> None: ...

    def receive(self, seconds: float) -> list[Received]:
        """What has come, after waiting at most so long for it."""

    def advertise(self, topic: str) -> None:
        """Its one topic of `std_msgs/String`."""

    def subscribers(self) -> int: ...

    def publish(self, text: str) -> bool:
        """Whether it reached the subscribers, as far as this version of ROS can tell. Without any it did not."""

    def close(self) -> None: ...


def node_class(version: int) -> Callable[[], Node]:
    if version == 1:
        require("rosbags", "ros")
        from askless.devices.ros1 import Ros1Node

        return Ros1Node
    require("cyclonedds", "ros2")
    require("rosbags", "ros2")
    from askless.devices.ros2 import Ros2Node

    return Ros2Node


def checked_topic(name: str) -> str:
    if not re.fullmatch(r"(/[A-Za-z_]\w*)+", topic := "/" + name.strip().strip("/"), re.ASCII):
        raise SettingsError("A ROS topic has letters, digits and _ between slashes, as in /camera/image_raw")
    return topic


class RosCamera:
    """A topic whose name ends in /compressed carries JPEG or PNG, as image_transport has it."""

    def __init__(self, node: Callable[[], Node], topic: str, depth_topic: str | None = None) -> None:
        self._topics, self._pairing = [each for each in (topic, depth_topic) if each], Pairing(depth_topic)
        self._frames: list[Frame] = []
        self._patience = _DISCOVERY
        with ExitStack() as stack:
            self._node = stack.enter_context(closing(node()))
            for each in self._topics:
                self._node.subscribe(each, COMPRESSED_IMAGE if each.endswith("/compressed") else IMAGE)
            stack.pop_all()

    def read(self) -> Frame:
        deadline, silent = time.monotonic() + self._patience, set(self._topics)
        while not self._frames:
            if time.monotonic() > deadline:
                raise DeviceError(
                    f"No images come on {' or '.join(sorted(silent))} in {self._node.network}."
                    if silent
                    else "Colour and depth come, but never stamped within 15 ms of each other."
                )
            messages = self._node.receive(0.2)
            silent -= {each.topic for each in messages}
            self._frames += self._pairing.frames(messages)
        self._patience = PATIENCE
        return self._frames.pop(0)

    def close(self) -> None:
        self._node.close()
