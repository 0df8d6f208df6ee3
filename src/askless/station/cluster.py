"""An executor on a Dask cluster, for encoding many pictures."""

from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from typing import Any, NamedTuple

from askless.errors import AsklessError, InputError
from askless.system.extras import require

PATIENCE = 15  # seconds, for the scheduler and then for its first worker
AHEAD = 3  # jobs under way for each of the workers' threads


class ClusterError(AsklessError):
    """The cluster cannot be reached, or has failed."""


class Workers(NamedTuple):
    executor: Executor | None = None
    ahead: int | None = None


@contextmanager
def connected(address: str | None) -> Iterator[Workers]:
    if address is None:
        yield Workers()
        return
    if not address.strip():
        raise InputError("--scheduler needs an address, such as tcp://10.0.0.5:8786.")
    require("distributed", "cluster")
    from distributed import Client, KilledWorker
    from distributed.client import ClosedClientError
    from distributed.comm.core import CommClosedError

    try:
        client: Any = Client(address, timeout=PATIENCE, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError) as error:
        raise ClusterError(f"No Dask scheduler answers at {address}: {error}.") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError as error:
            raise ClusterError(f"The scheduler at {address} has no workers. Start one with `dask worker`.") from error
        try:
            yield Workers(client.get_executor(pure=False), AHEAD * sum(client.nthreads().values()))
        except (CancelledError, ClosedClientError, CommClosedError, KilledWorker) as error:
            cause = "one picture killed worker after worker" if isinstance(error, KilledWorker) else "it went away"
            raise ClusterError(f"The cluster at {address} failed: {cause}. What was finished is kept.") from error
        except ImportError as error:
            raise ClusterError(f"A worker lacks a module: {error}. Install askless on every worker.") from error
