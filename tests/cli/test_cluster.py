import os
import signal
from concurrent.futures import Executor, Future
from pathlib import Path

import pytest

from askless import Station
from askless.errors import ImageError
from askless.station import cluster


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """Two worker processes on loopback. They stand in a folder of their own, so relative paths mean nothing to them."""
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as workers,
        workers.get_client() as client,
    ):
        client.run(os.chdir, tmp_path_factory.mktemp("elsewhere"))
        yield client


def features(folder):
    with Station(folder, read_only=True) as station, station._engine.database.read() as db:
        return db.exec_driver_sql("SELECT fingerprint, vector FROM features ORDER BY rowid").all()


def test_a_cluster_gives_the_results_of_a_local_run_though_a_worker_is_killed(dask, data, photo, monkeypatch):
    for take in range(15):
        photo(f"taught/{take % 3}/{take}.png", take % 3, take)
    for take in range(4):
        photo(f"new/{take % 2}/{take}.png", take % 2 * 5, take + 50)
    Path("taught/1/broken.png").write_text("no image")
    Path("new/0/0.png").write_text("no image")
    remote = "--scheduler", dask.scheduler.address
    (taught,) = data("teach", "local", "taught", code=3)

    victim, teach, calls = next(iter(dask.run(os.getpid).values())), Station.teach, []

    def teach_and_kill(*arguments, **keywords):
        calls.append(arguments)
        if len(calls) == 5:
            os.kill(victim, getattr(signal, "SIGKILL", signal.SIGTERM))
        return teach(*arguments, **keywords)

    monkeypatch.setattr(Station, "teach", teach_and_kill)
    (there,) = data("teach", "remote", "taught", *remote, code=3)
    assert victim not in dask.run(os.getpid).values()
    assert (there["products"], there["skipped"]) == (taught["products"], taught["skipped"])
    assert features("remote") == features("local")
    assert data("predict", "remote", "new", *remote, code=3) == data("predict", "local", "new", code=3)

    for folder in ("local", "remote"):
        Path(folder, "settings.toml").write_text('encoder = "toys:Blocks"')
    assert data("reencode", "remote", *remote) == data("reencode", "local")
    assert features("remote") == features("local")
    assert features("local")[0][0] == "blocks-4"


def test_a_wrong_address_is_named_and_makes_no_station(cli, photo, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "PATIENCE", 1)
    refusal = cli("teach", "st", photo("a.png"), "--label", "tea", "--scheduler", "nonsense://", code=1)
    assert "No Dask scheduler answers at nonsense://" in refusal.stderr
    assert not Path("st").exists()


class Counting(Executor):
    submitted = 0

    def submit(self, job):
        self.submitted += 1
        (future := Future()).set_result(job())
        return future


def test_only_a_few_files_are_under_way_and_a_broken_one_is_raised_in_its_turn(photo):
    paths, executor = [photo("a.png")] * 5 + ["gone.png"] + [Path("a.png")] * 100, Counting()
    with Station("st", encoder="toys:Blocks") as station:
        sightings = station.perceive_files(paths, executor, ahead=3)
        assert next(sightings).features.tolist() == station.perceive(paths[0]).features.tolist()
        assert executor.submitted == 3
        assert all(next(sightings) for _ in range(4))
        with pytest.raises(ImageError, match=r"gone\.png"):
            next(sightings)
