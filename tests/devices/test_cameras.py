import os
import ssl
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np
import pytest
from line_tools import certificate, free_port, need, publisher, rtsp_server, save_h264, until

from askless.demo.video import BeltVideo
from askless.devices.camera import Frame, Mode
from askless.devices.sources import find_source
from askless.errors import DeviceError, ExtraError, SettingsError
from askless.line.feed import source_of
from askless.line.settings import WHOLE, BeltSettings, CameraSettings
from askless.line.tracker import Tracker
from askless.system.extras import require

VIDEO = BeltVideo(3, width=320, troubles=["texture"])
IMAGES = list(VIDEO)


def millimetres(index):
    return (VIDEO.depth(index) * 1000).round().astype(np.uint16)


def write_video(folder):
    VIDEO.save(folder / "bänd 1.mp4")
    return "bänd 1.mp4", {}


def write_bag(folder, storage="MCAP", compressed=False):
    """BGR in padded rows, and big-endian depth that comes before its colour as often as after."""
    need("rosbags", "ros")
    from rosbags.rosbag2 import StoragePlugin, Writer
    from rosbags.typesys import Stores, get_typestore

    store = get_typestore(Stores.LATEST)
    raw, packed = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
    with Writer(folder / "bag", version=9, storage_plugin=StoragePlugin[storage]) as writer:
        colour = writer.add_connection("/colour", packed if compressed else raw, typestore=store)
        depth = writer.add_connection("/depth", raw, typestore=store)
        for index, image in enumerate(IMAGES):
            now, (height, width) = 10**18 + index * 33_333_333, image.shape[:2]
            stamp = store.types["builtin_interfaces/msg/Time"](*divmod(now, 10**9))
            header = store.types["std_msgs/msg/Header"](stamp, "top")
            rows = np.pad(image[..., ::-1].reshape(height, -1), ((0, 0), (0, 4)))
            message = store.types[raw](header, height, width, "bgr8", 0, rows.shape[1], rows.ravel())
            if compressed:
                message = store.types[packed](header, "jpeg", cv2.imencode(".jpg", image[..., ::-1])[1].ravel())
            writer.write(colour, now, store.serialize_cdr(message, colour.msgtype))
            data = millimetres(index).astype(">u2").view(np.uint8).ravel()
            message = store.types[raw](header, height, width, "16UC1", 1, 2 * width, data)
            writer.write(depth, now + (-1) ** index * 1000, store.serialize_cdr(message, raw))
    return "bag", {"depth_topic": "/depth"}


def write_sqlite_bag(folder):
    return write_bag(folder, "SQLITE3", compressed=True)


def write_realsense(folder):
    need("pyrealsense2", "realsense")
    import pyrealsense2 as rs

    device, (width, height) = rs.software_device(), VIDEO.size
    lens = rs.intrinsics()
    lens.width, lens.height, lens.fx, lens.fy, lens.ppx, lens.ppy = width, height, 400, 400, width / 2, height / 2
    streams = []
    for uid, (kind, form, size) in enumerate(
        [(rs.stream.depth, rs.format.z16, 2), (rs.stream.color, rs.format.rgb8, 3)]
    ):
        sensor, stream = device.add_sensor(str(kind)), rs.video_stream()
        stream.type, stream.fmt, stream.bpp, stream.uid, stream.index, stream.fps = kind, form, size, uid, 0, 30
        stream.width, stream.height, stream.intrinsics = width, height, lens
        streams.append((sensor, sensor.add_video_stream(stream, True), size))
    streams[0][0].add_read_only_option(rs.option.depth_units, 0.001)
    same_place = rs.extrinsics()
    same_place.rotation, same_place.translation = np.eye(3).ravel().tolist(), [0, 0, 0]
    streams[0][1].register_extrinsics_to(streams[1][1], same_place)
    recorder = rs.recorder(str(folder / "belt.db3"), device)
    for sensor in recorder.query_sensors():
        sensor.open(sensor.get_stream_profiles()[0])
        sensor.start(lambda _: None)
    for index, image in enumerate(IMAGES):
        for (sensor, profile, size), pixels in zip(streams, (millimetres(index), image), strict=True):
            frame = rs.software_video_frame()
            frame.pixels, frame.bpp, frame.stride, frame.depth_units = pixels, size, size * width, 0.001
            frame.timestamp, frame.domain, frame.frame_number = (
                index * 1000 / 30,
                rs.timestamp_domain.hardware_clock,
                index,
            )
            frame.profile = profile.as_video_stream_profile()
            sensor.on_video_frame(frame)
        time.sleep(0.005)  # the recorder orders frames by when they reach it
    for sensor in recorder.query_sensors():
        sensor.stop()
        sensor.close()
    return "realsense:belt.db3", {}


def check_frames(frames):
    """The contract of every camera."""
    assert all(isinstance(frame, Frame) and frame.image.dtype == np.uint8 for frame in frames)
    assert all(frame.image.shape == IMAGES[0].shape and frame.image.flags.c_contiguous for frame in frames)
    assert not np.shares_memory(frames[0].image, frames[1].image)
    assert np.median(np.diff([frame.time for frame in frames])) == pytest.approx(1 / 30, abs=0.002)
    for frame in frames[::10]:  # RGB, and not BGR
        errors = [
            min(cv2.norm(each, image, cv2.NORM_L1) for image in IMAGES)
            for each in (frame.image, frame.image[..., ::-1].copy())
        ]
        assert errors[0] < errors[1] / 1.5


@pytest.mark.parametrize("write", [write_video, write_bag, write_sqlite_bag, write_realsense])
def test_a_recording_plays_to_its_end_and_shows_each_item_once(write, tmp_path):
    name, topics = write(tmp_path)
    source = find_source(name, tmp_path, Mode(), **topics)
    with closing(source.open()) as camera:
        frames = list(iter(camera.read, None))
        assert camera.read() is None
    assert not source.is_live
    assert len(IMAGES) - (5 if write is write_realsense else 0) <= len(frames) <= len(IMAGES)
    check_frames(frames)
    if write is not write_video:
        assert frames[0].depth.dtype == np.float32
        assert np.median(frames[0].depth) == pytest.approx(0.802, abs=0.002)
    tracker = Tracker("top", WHOLE, BeltSettings())
    assert len([each for frame in frames for each in tracker.update(frame)]) == 3


def test_a_stream_plays_and_fails_when_it_stops(tmp_path):
    video = save_h264(IMAGES, VIDEO.size, tmp_path / "belt.mp4")
    with rtsp_server(tmp_path, "line", "s3cret") as server, publisher(video, server.port) as stream:
        until(lambda: "is publishing" in server.log.read_text() or "stream is available" in server.log.read_text())
        with closing(
            find_source(f"RTSP://line:s3cret@127.0.0.1:{server.port}/belt", tmp_path, Mode()).open()
        ) as camera:
            check_frames([camera.read() for _ in range(15)])
            stream.stop()
            with pytest.raises(DeviceError, match="stopped"):
                list(iter(camera.read, None))


@contextmanager
def https_camera(files):
    """Sends motion JPEG."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response_only(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace;boundary=frame")
            self.end_headers()
            with suppress(OSError):
                for image in IMAGES:
                    jpeg = cv2.imencode(".jpg", image)[1].tobytes()
                    self.wfile.write(b"--frame\r\nContent-Type: image/jpeg\r\n\r\n" + jpeg + b"\r\n")

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*files)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"https://a:s3cret@127.0.0.1:{server.server_port}/video"
        server.shutdown()


def test_a_camera_with_a_self_signed_certificate_opens_once_that_is_named(tmp_path):
    folder = tmp_path / "Ana's line; 1"
    folder.mkdir()
    certificate(folder, "other", "DNS:axis-1")
    with https_camera(certificate(folder, "camera", "DNS:axis-1")) as url:

        def open_camera(**settings):
            return source_of(CameraSettings(source=url, **settings), folder).open()

        with closing(open_camera(ca_file="camera.pem", certificate_name="axis-1")) as camera:
            assert camera.read().image.shape == IMAGES[0].shape
        for settings, advice in [
            ({"ca_file": "camera.pem"}, "`certificate_name`"),
            ({"ca_file": "other.pem", "certificate_name": "axis-1"}, "not trusted.*`ca_file`"),
        ]:
            with pytest.raises(DeviceError, match=advice) as caught:
                open_camera(**settings)
            assert "s3cret" not in str(caught.value)
        with pytest.raises(DeviceError, match=r"not trusted.*`ca_file`"):
            open_camera()
        with pytest.raises(SettingsError, match="is missing"):
            open_camera(ca_file="absent.pem")


@pytest.mark.parametrize(
    "source", ["rtsp://a:s3cret@{}/b", "http://{}/b?password=s3cret", "rtsp:/a:s3cret@{}", "a:s3cret@{}"]
)
def test_a_password_reaches_neither_the_error_nor_stderr(source, tmp_path, capfd):
    with pytest.raises((DeviceError, SettingsError)) as caught:
        find_source(source.format(f"127.0.0.1:{free_port()}"), tmp_path, Mode()).open()
    assert "s3cret" not in f"{caught.value}{capfd.readouterr()}"


@pytest.mark.parametrize(
    ("name", "problem"), [("a.mp4", "no video"), ("a.mcap", "no ROS bag"), ("a.bag", "no ROS bag")]
)
def test_a_damaged_recording_is_named(name, problem, tmp_path):
    need("rosbags", "ros")
    (tmp_path / name).write_bytes(b"nothing of the kind")
    with pytest.raises(DeviceError, match=problem):
        find_source(name, tmp_path, Mode()).open()


def test_a_bag_with_several_image_topics_lists_them(tmp_path):
    with pytest.raises(DeviceError, match=r"/colour.*/depth"):
        find_source(write_bag(tmp_path)[0], tmp_path, Mode()).open()


def mosaic(pattern):
    """Orange, as a sensor with this tile of filters sees it."""
    return np.tile(np.reshape([ORANGE["rgb".index(letter)] for letter in pattern], (2, 2)), (4, 4))


ORANGE, (Y, U, V) = (200, 120, 40), (131, 81, 169)  # the same colour, by BT.601
ENCODED = {f"bayer_{pattern}8": mosaic(pattern) for pattern in ("rggb", "bggr", "gbrg", "grbg")}
ENCODED |= dict.fromkeys(["yuv422", "uyvy"], np.tile([U, Y, V, Y], (8, 4)))
ENCODED |= dict.fromkeys(["yuv422_yuy2", "yuyv"], np.tile([Y, U, Y, V], (8, 4)))
ENCODED |= {"8UC3": np.tile(ORANGE[::-1], (8, 8)), "8UC4": np.tile([*ORANGE[::-1], 255], (8, 8))}


@pytest.mark.parametrize("encoding", ENCODED)
def test_a_bags_raw_images_keep_their_colour(encoding, tmp_path):
    need("rosbags", "ros")
    from rosbags.rosbag2 import Writer
    from rosbags.typesys import Stores, get_typestore

    store, kind = get_typestore(Stores.LATEST), "sensor_msgs/msg/Image"
    rows = np.pad(ENCODED[encoding], ((0, 0), (0, 3))).astype(np.uint8)
    header = store.types["std_msgs/msg/Header"](store.types["builtin_interfaces/msg/Time"](1, 0), "top")
    message = store.types[kind](header, 8, 8, encoding, 0, rows.shape[1], rows.ravel())
    with Writer(tmp_path / "bag", version=9) as writer:
        writer.write(writer.add_connection("/raw", kind, typestore=store), 1, store.serialize_cdr(message, kind))
    with closing(find_source("bag", tmp_path, Mode()).open()) as camera:
        assert camera.read().image == pytest.approx(np.broadcast_to(ORANGE, (8, 8, 3)), abs=3)


def test_an_absent_usb_camera_says_what_to_check(tmp_path):
    with pytest.raises(DeviceError, match="cable"):
        find_source(f"/dev/video-absent-{os.getpid()}", tmp_path, Mode()).open()


def test_a_missing_library_names_its_extra():
    with pytest.raises(ExtraError, match=r'pip install "\.\[ros\]"'):
        require("a_library_that_is_absent", "ros")


def test_no_driver_library_loads_until_it_is_chosen():
    libraries = "{'pyrealsense2', 'rosbags', 'serial', 'paho', 'asyncua', 'rapidocr', 'onnxruntime'}"
    modules = "sys, askless.line.line, askless.devices.realsense, askless.devices.rosbag"
    code = f"import {modules}; assert not {libraries} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
