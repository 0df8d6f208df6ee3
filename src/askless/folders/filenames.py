"""Which product a photograph is named after."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from askless.records.codes import parse_code

# What may follow a SKU. No more than this, since MILK-500 is not a photograph of MILK.
_VIEW_MARK = re.compile(
    r"(?:_[0-9]{1,3}|[ .-][0-9]{1,2}| ?\([0-9]+\)|[ _.-](?:front|back|side|left|right|top|bottom|main))$", re.IGNORECASE
)
_LEADING_NUMBER = re.compile(r"([0-9]{8}|[0-9]{12,14})(?:[ _.(-]|$)")
_DATE = re.compile(r"20[0-9]{2}(?:0[1-9]|1[0-2])[0-3][0-9](?:[0-9]{4}|[0-9]{6})?")


def match_names(
    files: Sequence[Path], label_of: Callable[[str], str | None], region: str | None
) -> dict[Path, str | None]:
    """Each file's label: that of a known product, or a GTIN that will make a new one."""
    numbers = {file: found[1] for file in files if (found := _LEADING_NUMBER.match(file.stem))}
    codes = {file: parse_code(number, region=region) for file, number in numbers.items()}
    gtins = {file: code.text for file, code in codes.items() if code.kind == "gtin"}
    # One timestamp or frame number in ten passes the check digit, so a few among many are no GTINs.
    are_gtins = 2 * len(gtins) > len(numbers)

    def label(file: Path) -> str | None:
        if known := next(filter(None, map(label_of, _stems(file.stem))), None):
            return known
        if file not in gtins:
            return None
        return label_of(gtins[file]) or (gtins[file] if are_gtins and not _DATE.fullmatch(numbers[file]) else None)

    return {file: label(file) for file in files}


def _stems(stem: str) -> Iterator[str]:
    """The whole name, and then without its view marks: A-17_front (2), A-17_front, A-17. Only a last number goes."""
    yield stem
    is_shortened = False
    while mark := _VIEW_MARK.search(stem):
        is_number = mark[0][-1].isdigit()
        if is_number and is_shortened:
            return
        is_shortened = True
        stem = stem[: mark.start()]
        yield stem
