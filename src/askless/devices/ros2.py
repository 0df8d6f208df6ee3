"""A ROS 2 node, spoken as DDS through Cyclone. ROS's topic /a is DDS's rt/a."""

# Cyclone's own annotations are incomplete.
# mypy: disable-error-code="no-untyped-call, type-arg"

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from threading import Lock
from typing import Any

from cyclonedds.core import DDSException, InstanceState, ReadCondition, SampleState, ViewState, WaitSet
from cyclonedds.domain import Domain, DomainParticipant
from cyclonedds.idl import IdlStruct
from cyclonedds.idl.types import int32, sequence, uint8, uint32
from cyclonedds.pub import DataWriter
from cyclonedds.qos import Policy, Qos
from cyclonedds.sub import DataReader
from cyclonedds.topic import Topic
from cyclonedds.util import duration
from rosbags.typesys import Stores, get_typestore

from askless.devices.camera import PATIENCE
from askless.devices.ros_images import COMPRESSED_IMAGE, IMAGE, Received
from askless.errors import DeviceError

LOOPBACK = """<CycloneDDS><Domain>
  <General>
    <Interfaces><NetworkInterface address="127.0.0.1"/></Interfaces><AllowMulticast>false</AllowMulticast>
  </General>
  <Discovery>
    <ParticipantIndex>auto</ParticipantIndex><MaxAutoParticipantIndex>32</MaxAutoParticipantIndex>
    <Peers><Peer address="127.0.0.1"/></Peers>
  </Discovery>
</Domain></CycloneDDS>"""
_ANY = SampleState.Any | ViewState.Any | InstanceState.Any
_TYPES = get_typestore(Stores.LATEST)
_joining = Lock()


@dataclass
class Time(IdlStruct, typename="builtin_interfaces::msg::dds_::Time_"):
    sec: int32
    nanosec: uint32


@dataclass
class Header(IdlStruct, typename="std_msgs::msg::dds_::Header_"):
    stamp: Time
    frame_id: str


def _reader_of(kind: str) -> Any:
    """Cyclone's own would make a Python list of the bytes, which takes longer than a frame lasts."""
    return staticmethod(lambda data, *_, **__: _TYPES.deserialize_cdr(data, kind))


@dataclass
class Image(IdlStruct, typename="sensor_msgs::msg::dds_::Image_"):
    header: Header
    height: uint32
    width: uint32
    encoding: str
    is_bigendian: uint8
    step: uint32
    data: sequence[uint8]

    deserialize = _reader_of(IMAGE)


@dataclass
class CompressedImage(IdlStruct, typename="sensor_msgs::msg::dds_::CompressedImage_"):
    header: Header
    format: str
    data: sequence[uint8]

    deserialize = _reader_of(COMPRESSED_IMAGE)


@dataclass
class String(IdlStruct, typename="std_msgs::msg::dds_::String_"):
    data: str


class Ros2Node:
    def __init__(self) -> None:
        number = os.environ.get("ROS_DOMAIN_ID", "").strip() or "0"
        if not (number.isdecimal() and int(number) <= 232):
            raise DeviceError("ROS_DOMAIN_ID must be a number from 0 to 232.")
        self.network = f"ROS 2 domain {number}"
        is_local = os.environ.get("ROS_LOCALHOST_ONLY") == "1" or (
            os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE") in ("LOCALHOST", "OFF")
        )
        self._readers: dict[str, DataReader[Any]] = {}
        with self._explained(), _joining:
            if is_local:
                _loopback_domain(int(number))
            self._participant = DomainParticipant(int(number))
            self._arrival = WaitSet(self._participant)

    def subscribe(self, topic: str, kind: str) -> None:
        """Reliably if the camera offers that, since one lost packet of hundreds would cost the whole image."""
        with self._explained():
            described: Topic[Any] = Topic(self._participant, f"rt{topic}", Image if kind == IMAGE else CompressedImage)
            for reliability in (Policy.Reliability.Reliable(0), Policy.Reliability.BestEffort):
                reader = DataReader(self._participant, described, Qos(reliability, Policy.History.KeepLast(4)))
                deadline = time.monotonic() + 1
                while not _is_matched(reader) and time.monotonic() < deadline:
                    if reader.get_requested_incompatible_qos_status().total_count:
                        break
                    time.sleep(0.02)
                if reliability is Policy.Reliability.BestEffort or _is_matched(reader):
                    break
                reader.__del__()
            self._readers[topic] = reader
            self._arrival.attach(ReadCondition(reader, _ANY))

    def receive(self, seconds: float) -> list[Received]:
        with self._explained():
            self._arrival.wait(duration(seconds=seconds))
            return [
                Received(topic, each, time.time())
                for topic, reader in self._readers.items()
                for each in reader.take(4)
                if each.sample_info.valid_data
            ]

    def advertise(self, topic: str) -> None:
        reliable = Qos(Policy.Reliability.Reliable(duration(seconds=PATIENCE)), Policy.History.KeepAll)
        with self._explained():
            self._writer = DataWriter(self._participant, Topic(self._participant, f"rt{topic}", String), reliable)

    def subscribers(self) -> int:
        with self._explained():
            return int(self._writer.get_publication_matched_status().current_count)

    def publish(self, text: str) -> bool:
        with self._explained():
            before = set(self._writer.get_matched_subscriptions())
            self._writer.write(String(text))
            try:
                is_acknowledged = self._writer.wait_for_acks(duration(seconds=PATIENCE))
            except AttributeError:  # how Cyclone 11.1 reports that the time ran out
                return False
            # One that goes away is no longer waited for.
            return bool(is_acknowledged and before & set(self._writer.get_matched_subscriptions()))

    def close(self) -> None:
        self._participant.__del__()  # the library has no other way

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except DDSException as error:
            raise DeviceError(f"{self.network} has failed: {error}. Check CYCLONEDDS_URI, if it is set.") from error


def _is_matched(reader: DataReader[Any]) -> bool:
    return bool(reader.get_subscription_matched_status().current_count)


@cache
def _loopback_domain(number: int) -> Domain:
    """Kept, since a process can set each domain up only once."""
    return Domain(number, LOOPBACK)
