"""Libraries that come only with an extra."""

from importlib.util import find_spec

from askless.errors import ExtraError


def require(module: str, extra: str) -> None:
    if find_spec(module) is None:
        raise ExtraError(f'This needs the `{extra}` extra. In the askless folder, run: pip install ".[{extra}]"')
