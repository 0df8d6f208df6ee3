"""Downloads, from a hub of our own on loopback."""

import re
from dataclasses import replace
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
import pytest
import safetensors.numpy

from askless.errors import ModelError
from askless.perception.towers import WHOLE, Tower
from askless.system.hub import PublishedModel

VALUES = {
    name: np.random.default_rng(at).random((5000, 8), np.float32)
    for at, name in enumerate(["a.x", "b.x", "b.y", "c.x"])
}
FILE = safetensors.numpy.save(VALUES)
MODEL = PublishedModel("own/model", "0" * 40, {WHOLE: sha256(FILE).hexdigest()}, 1, "hard_weights")
TOWER = Tower(
    replace(MODEL, sha256={WHOLE: sha256(VALUES["b.x"].tobytes() + VALUES["b.y"].tobytes()).hexdigest()}), "b"
)


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        first, last = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers["Range"]).groups()
        body = FILE[int(first) : int(last or len(FILE)) + 1] if self.server.takes_ranges else FILE
        self.send_response(206 if self.server.takes_ranges else 200)
        if self.server.takes_ranges:
            self.send_header("Content-Range", f"bytes {first}-{int(first) + len(body) - 1}/{len(FILE)}")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.server.sent += len(body := body[: self.server.cut_after])
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.sent, server.cut_after, server.takes_ranges = 0, None, True
        monkeypatch.setattr("huggingface_hub.hf_hub_url", lambda *_, **__: f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", tmp_path / "cache")
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(("load", "share"), [(TOWER.load, 0.5), (lambda: MODEL.file(WHOLE), 1)])
def test_a_cut_download_goes_on_and_fetches_only_what_is_needed_once(hub, load, share):
    hub.cut_after = 200_000
    with pytest.raises(ModelError, match=r"(?s)Cannot download own/model.*`hard_weights` setting"):
        load()
    hub.cut_after = None
    load()
    sent = hub.sent
    assert sent == pytest.approx(share * len(FILE), rel=0.01)
    load()
    assert hub.sent == sent


def test_a_server_that_ignores_ranges_is_refused_for_a_tower_and_serves_a_whole_file(hub):
    hub.takes_ranges = False
    with pytest.raises(ModelError, match="answered 200"):
        TOWER.load()
    assert MODEL.file(WHOLE).read_bytes() == FILE


def test_a_folder_may_hold_the_whole_model_or_the_tower_and_is_checked(hub, tmp_path):
    with pytest.raises(ModelError, match="Cannot read"):
        TOWER.load(tmp_path)
    (tmp_path / WHOLE).write_bytes(FILE)
    assert list(TOWER.load(tmp_path)) == ["x", "y"]
    TOWER.load()
    (own := tmp_path / "b.safetensors").write_bytes(next(tmp_path.glob("cache/**/b.safetensors")).read_bytes())
    (tmp_path / WHOLE).unlink()
    assert np.array_equal(TOWER.load(tmp_path)["y"], VALUES["b.y"])
    for damaged in (own.read_bytes()[:-4] + b"1234", b"no model"):
        own.write_bytes(damaged)
        with pytest.raises(ModelError, match="damaged"):
            TOWER.load(tmp_path)
