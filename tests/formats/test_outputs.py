import numpy as np
import pytest

from retrolight import RetrolightError
from retrolight.files.outputs import is_ours, write_outputs
from retrolight.formats.art.image import encode_gif, encode_png
from tests.bake.drawings import creature, rgba

FILES = {
    "a.png": encode_png(creature()),
    "a.gif": encode_gif([creature(0), creature(1)], 0.1),
    "a file.lua": b"print(1)\n",
}


@pytest.mark.parametrize("name", FILES)
def test_only_untouched_output_is_replaced(tmp_path, name):
    path = tmp_path / name
    for _ in range(2):
        write_outputs({path: FILES[name]})
        assert is_ours(path)
    edited = path.read_bytes()[:7] + b"!" + path.read_bytes()[8:]
    path.write_bytes(edited)
    with pytest.raises(RetrolightError, match="--force"):
        write_outputs({tmp_path / "other": b"", path: FILES[name]})
    assert path.read_bytes() == edited
    assert not (tmp_path / "other").exists()
    write_outputs({path: FILES[name]}, force=True)
    assert is_ours(path)


@pytest.mark.parametrize("name", ["a.png", "a.gif"])
def test_a_sealed_picture_still_opens(tmp_path, name):
    write_outputs({tmp_path / name: FILES[name]})
    np.testing.assert_array_equal(rgba(tmp_path / name)[..., 3], creature()[..., 3])
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_an_input_is_never_replaced(tmp_path):
    write_outputs({tmp_path / "a.png": FILES["a.png"]})
    (tmp_path / "link").symlink_to(tmp_path)
    with pytest.raises(RetrolightError, match="is an input"):
        write_outputs({tmp_path / "link/a.png": b""}, [tmp_path / "a.png"], force=True)
