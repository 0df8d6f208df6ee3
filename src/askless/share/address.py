"""Where the shared database is. No message from here or about it holds its password."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from askless.errors import InputError
from askless.ledger import database
from askless.settings import read_toml
from askless.system.extras import require

FILE_NAME = "share.toml"  # apart from the settings, which go into backups
EXAMPLES = "Give postgresql://USER:PASSWORD@HOST/DATABASE, or sqlite:///PATH for stations on one machine."


@dataclass(frozen=True)
class Address:
    url: URL = field(repr=False)

    @classmethod
    def parse(cls, text: str | URL) -> Self:
        try:
            url = make_url(text.strip() if isinstance(text, str) else text)
        except (ArgumentError, ValueError):
            raise InputError(f"That is not the address of a database to share through. {EXAMPLES}") from None
        backend = url.get_backend_name().lower()
        if backend == "sqlite":
            path = Path(url.database or "").expanduser().absolute()
            if url.host or url.database in (None, "", ":memory:") or path.name == database.FILE_NAME:
                raise InputError("Give the shared SQLite file a path of its own, such as sqlite:///shared.db.")
            return cls(URL.create("sqlite", database=str(path)))
        if backend not in ("postgresql", "postgres"):
            raise InputError(f"Stations share through PostgreSQL or SQLite. {EXAMPLES}")
        if (
            isinstance(text, str)
            and url.password
            and "@" in text.partition("://")[2].partition(":")[2].partition("@")[2]
        ):
            raise InputError("In a database's address, write an @ in the password as %40.")
        require("psycopg", "postgres")
        return cls(url.set(drivername="postgresql+psycopg"))

    @classmethod
    def saved_in(cls, folder: Path) -> Self | None:
        if not (saved := read_toml(folder / FILE_NAME)):
            return None
        try:
            return cls.parse(str(saved.get("url")))
        except InputError as error:
            raise InputError(f"`url` in {folder / FILE_NAME}: {error}") from None

    @property
    def is_file(self) -> bool:
        return self.url.drivername == "sqlite"

    def __str__(self) -> str:
        url = self.url
        if self.is_file:
            return f"sqlite:///{url.database}"
        return str(URL.create("postgresql", url.username, None, url.host, url.port, url.database))

    def without_password(self, message: str) -> str:
        given = (values for name, values in self.url.normalized_query.items() if "password" in name.lower())
        for secret in filter(None, [self.url.password, *(value for values in given for value in values)]):
            message = message.replace(secret, "***")
        return message
