"""Changing a setting in a station's `settings.toml`."""

from pathlib import Path

import tomlkit

from askless.settings import FILE_NAME, read_toml
from askless.system.files import replace_text


def save_setting(folder: Path, name: str, value: str) -> None:
    """All else in the file stays as it was typed."""
    path = (folder / FILE_NAME).resolve()
    read_toml(path)  # somebody may have broken it since the start
    document = tomlkit.parse(path.read_bytes().decode("utf-8-sig") if path.exists() else "")
    document[name] = value
    replace_text(path, tomlkit.dumps(document))
