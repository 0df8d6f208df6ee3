import os
import stat

import pytest

from askless.system.files import replace_text, replacing


def test_an_error_leaves_the_old_file(tmp_path):
    def fail():
        with replacing(path) as draft:
            draft.write_text("half")
            raise KeyError

    replace_text(path := tmp_path / "line.toml", "old")
    with pytest.raises(KeyError):
        fail()
    assert path.read_text() == "old"
    replace_text(path, "new")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["new"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
@pytest.mark.parametrize(("private", "wanted"), [(False, 0o640), (True, 0o600)])
def test_permissions_are_kept_or_narrowed(tmp_path, private, wanted):
    (path := tmp_path / "line.toml").touch()
    path.chmod(0o640)
    replace_text(path, "password", private=private)
    assert stat.S_IMODE(path.stat().st_mode) == wanted
