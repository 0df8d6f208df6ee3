import numpy as np
import pytest

from askless.perception.prepared import prepared
from askless.perception.weights import DINO


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", tmp_path / "cache")
    made = []

    def make():
        made.append(1)
        return {"graph": np.arange(5000)}

    def load():
        assert np.array_equal(prepared(DINO, "dino", make)["graph"], np.arange(5000))
        return len(made)

    return load


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda data: data[:-100], lambda data: data[:9000] + b"x" + data[9001:]]
)
def test_a_graph_is_made_once_and_again_if_damaged(load, tmp_path, damage):
    assert (load(), load()) == (1, 1)
    [path] = tmp_path.glob("**/*.npz")
    path.write_bytes(damage(path.read_bytes()))
    assert (load(), load()) == (2, 2)


def test_a_cache_that_cannot_be_written_costs_only_time(load, tmp_path):
    (tmp_path / "cache").touch()
    assert (load(), load()) == (1, 2)
