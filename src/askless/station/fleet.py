"""`station.fleet`."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import tomlkit

from askless.engine.engine import Engine
from askless.engine.housekeeping import Housekeeper
from askless.perception.encoder import Encoder
from askless.records.fleet import Fleet
from askless.records.health import Health
from askless.share.address import FILE_NAME, Address
from askless.system.files import replace_text

if TYPE_CHECKING:
    from askless.share.sharing import Sharing


class Stations:
    """Those that this one shares with."""

    def __init__(self, engine: Engine, housekeeper: Housekeeper, encoder: Encoder, address: Address | None) -> None:
        self._sharing: Sharing | None = None
        if address:
            from askless.share import sharing  # a station alone need not import PostgreSQL's dialect

            self._sharing = sharing.Sharing(engine, housekeeper, encoder, address)

    @property
    def is_shared(self) -> bool:
        return self._sharing is not None

    def status(self) -> Fleet | None:
        """As of the last exchange, so it never waits. None at a station that does not share."""
        return self._sharing.fleet() if self._sharing else None

    def watch(self, devices: Callable[[], Iterable[Health]]) -> None:
        """Have the other stations told of those devices that are down. A running line's `health` gives them."""
        if self._sharing:
            self._sharing.devices = devices

    def sync(self) -> None:
        if self._sharing:
            self._sharing.sync()

    def close(self) -> None:
        if self._sharing:
            self._sharing.close()


def save_address(folder: Path, address: Address) -> None:
    """In a file that only its owner can read."""
    url = address.url.render_as_string(hide_password=False)
    replace_text(folder / FILE_NAME, tomlkit.dumps({"url": url}), private=True)
