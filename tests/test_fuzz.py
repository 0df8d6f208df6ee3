"""Seeded mutations of good input. A parser gives a sound result or its own error, and nothing else.

FUZZ=20 runs twenty times as many. Backups and databases are fuzzed in `archive/test_backup.py`.
"""

import csv
import io
import os
import random
import socket
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from openpyxl import Workbook

from askless import read_catalogue
from askless.archive.names import Folders, cell
from askless.descriptions import read_descriptions
from askless.devices import bcap
from askless.errors import DeviceError, InputError
from askless.folders.filenames import match_names
from askless.folders.walk import natural_key
from askless.line.handshake import Handshake
from askless.line.health import Gauge
from askless.line.modbus import respond
from askless.line.settings import load_line_settings
from askless.records.codes import parse_code, parse_symbol
from askless.settings import load_settings, settings_template
from askless.words.keywords import MAX_KEYWORDS, Reader

PIECES = [
    *"\0\t\n\r\x1d \"',;|=+-@#./\\()[]{}~0179eE_:%\u00df\u0130\u0301\u0663\u00b2\u200b\ufeff\uff1d\U0001f600",
    *("(01)", "(3103)", "]C1", "]E3", "sep=", "E+12", "..", "nan", "inf", "true", "\\u0000", "[[", "9" * 30, "9" * 400),
    *("not ", "n't", "https://", "{99999999999}", "(?P<", "\\N{", "CON", "~nobody"),
]


def mutants(samples, count):
    """Of text or of bytes."""
    dice = random.Random(0)
    for _ in range(count * int(os.environ.get("FUZZ", "1"))):
        data = dice.choice(samples)
        for _ in range(dice.choice([1, 1, 2, 5])):
            start, source = dice.randrange(len(data) + 1), dice.choice(samples)
            piece, copied = dice.choice(PIECES), source[dice.randrange(len(source)) :][: dice.randrange(12)]
            if isinstance(data, bytes):
                piece = dice.choice([piece.encode(), dice.randbytes(1)])
            data = data[:start] + dice.choice([piece, piece, copied]) + data[start + dice.choice([0, 1, 1, 4]) :]
        yield data


def accepted(parse, samples, count, error=InputError):
    results = []
    for data in mutants(samples, count):
        try:
            results.append(parse(data))
        except error:
            pass
        except Exception as crash:
            crash.add_note(f"On {data!r:.2000}")
            raise
    assert results, "No mutant got past the first check."
    return results


def from_file(path, read):
    return lambda data: (path.write_bytes(data), read(path))[1]


CODES = [
    *("4006381333931", "]E04006381333931", "01234565", "2012345012349", "]E3400638133393112345"),
    *("(01)04006381333931(10)A1(17)270101", "]C1010400638133393110A1\x1d2177", "]d200340063813339310008"),
    *("]C10104006381333931310300125039229781234\x1d70032701011200", "https://id.gs1.org/01/04006381333931/21/77"),
    "]C1\x1d4109520000000011\x1d80080123011200\x1d3932978999\x1d7007270101270102",
]


@pytest.mark.parametrize("region", [None, "se", "gb", "de"])
def test_codes(region):
    def parse(text):
        return parse_code(text, region=region), parse_symbol(text[:3], text[3:], region=region)

    for code in (code for pair in accepted(parse, CODES, 500) for code in pair if code.kind == "gtin"):
        assert len(code.text) == 14
        assert parse_code(code.text, region=region) == code


CATALOGUES = [
    b'SKU,Name,EAN\nA-1,"Tea, green",4006381333931\nA-2,Milk,"9520000000011;96385074"\n',
    b'\xef\xbb\xbfsep=;\r\nRange\r\nID;Title;Barcode\r\n7;Tea;="012345678905"\r\n8;Milk;9.520.000.000.011\r\n',
]


def assert_sound(catalogues):
    for entries in catalogues:
        assert all(entry.sku for entry in entries)
        assert len({entry.sku.casefold() for entry in entries}) == len(entries)


def test_catalogues(tmp_path):
    assert_sound(accepted(from_file(tmp_path / "c.csv", read_catalogue), CATALOGUES, 500))


@pytest.mark.parametrize("part", ["zip", "xl/worksheets/sheet1.xml", "xl/workbook.xml", "xl/styles.xml"])
def test_workbooks(tmp_path, part):
    book, saved = Workbook(), io.BytesIO()
    for row in [("SKU", "Name", "EAN"), (42, "Tea", 4006381333931), ("A-2", "Milk", None)]:
        book.active.append(row)
    book.save(saved)
    with zipfile.ZipFile(saved) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}

    def packed(data):
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            for name, whole in parts.items():
                archive.writestr(name, data if name == part else whole)
        return file.getvalue()

    read = from_file(tmp_path / "c.xlsx", read_catalogue)
    parse, sample = (read, packed(None)) if part == "zip" else (lambda data: read(packed(data)), parts[part])
    assert_sound(accepted(parse, [sample], 60))


@pytest.mark.parametrize("name", ["book.xls", "book.ods", "unicode.txt"])
def test_other_saved_forms(tmp_path, name):
    sample = (Path(__file__).parent / "fixtures/catalogues" / name).read_bytes()
    assert_sound(accepted(from_file(tmp_path / name, read_catalogue), [sample], 60))


def test_descriptions(tmp_path):
    (tmp_path / "in/mugs").mkdir(parents=True)
    (tmp_path / "in/mugs/red.jpg").touch()
    samples = [b'image,description\nmugs/red.jpg,a red mug\nred,"shiny, not big"\n', b"Photo;Text\nmugs;a mug\n"]
    for objects in accepted(from_file(tmp_path / "in/d.csv", read_descriptions), samples, 300):
        assert all(each.descriptions and all(map(Path.is_file, each.images)) for each in objects)


def test_settings(tmp_path):
    lines = [line[2:].encode() for line in settings_template().splitlines() if " = " in line]
    lines += [b"code_patterns = ['SKU-([0-9]{4})']", b"weights = '~/models'"] * 6
    read = from_file(tmp_path / "settings.toml", lambda path: load_settings(path.parent))
    assert all(0 < each.max_error < 1 and each.max_disk_gb > 0 for each in accepted(read, lines, 600))


def test_line_settings(tmp_path):
    samples = [
        b'[[camera]]\nsource = "rtsp://a:b@host/x"\nlatency = 0.1\nregion = [0.0, 0.1, 1.0, 0.9]\n[modbus]\nport = 502',
        b'[belt]\nmode = "bench"\n[mover]\nenabled = true\ndriver = "denso"\nhome = "P1"\nposes = ["P2", "P3"]',
        b'[mqtt]\nhost = "broker"\ntopic = "a/b"\n[[scanner]]\nsource = "COM3"\nwindow = 0.3',
    ]
    read = from_file(tmp_path / "line.toml", lambda path: load_line_settings(path.parent))
    for camera in (camera for each in accepted(read, samples, 400) for camera in each.camera):
        assert 0 <= camera.region[0] < camera.region[2] <= 1


def test_file_names():
    names = [name[:250] for name in mutants(["A-17_front (2).jpg", "4006381333931_2.png", "view10.JPG"], 1000)]
    assert len(sorted(names, key=natural_key)) == len(names)
    for name in names:
        (label,) = match_names([Path(name)], {"A-17": "A-17"}.get, "se").values()
        assert label in (None, "A-17") or parse_code(label, region="se").kind == "gtin"


def test_exported_names_and_cells(tmp_path):
    folders = Folders()
    for label in set(mutants(["Oat milk", "con.txt", "test kit", "=1;2"], 300)):
        (tmp_path / folders.of(label)).mkdir()
        csv.writer(line := io.StringIO()).writerow([1, cell(label)])
        for separator in ",;\t":
            cells = [text for row in csv.reader(io.StringIO(line.getvalue(), ""), delimiter=separator) for text in row]
            assert not any(text.strip().startswith(tuple("=+-@")) for text in cells)
    assert all(path.is_dir() and not any(path.iterdir()) for path in tmp_path.iterdir())


@pytest.mark.parametrize("language", ["en", "xx"])
def test_keywords(language):
    samples = ["a small red mug, not the big one", "isn't blue or green; child's tea pot (semi-circle)"]
    for keywords in accepted(Reader(language).keywords, samples, 400):
        assert len(keywords) <= MAX_KEYWORDS
        assert all(keyword.lemma and keyword.form and 0 < keyword.strength <= 1 for keyword in keywords)


def test_modbus():
    gauge = Gauge("modbus", "triggers", "late results", "overruns")
    handshake = Handshake(1, lambda trigger: None, lambda: True, gauge)
    samples = list(map(bytes.fromhex, ["030000000b", "0400020001", "0600000007", "10000000020400010001"]))
    for request in filter(None, mutants(samples, 2000)):
        response = respond(request[:253], handshake)
        assert response[0] | 0x80 == request[0] | 0x80
        assert len(response) == (2 if response[0] & 0x80 else 5 if response[0] in (6, 16) else 2 + response[1])


def test_bcap():
    samples = [bcap.encode(1, 0, 7), bcap.encode(1, 0x900) + bcap.encode(1, 0, 1.5), bcap.encode(1, -5, "no", [1, 2])]
    with socket.create_server(("127.0.0.1", 0)) as server:

        def call(reply):
            with closing(bcap.Client(*server.getsockname(), timeout=5)) as client, server.accept()[0] as controller:
                controller.sendall(reply)
                controller.shutdown(socket.SHUT_WR)
                return client.call(bcap.Function.ROBOT_HALT, 1)

        assert {type(result) for result in accepted(call, samples, 300, DeviceError)} <= {int, float, type(None)}
