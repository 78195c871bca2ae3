from hypothesis import given, settings
from hypothesis import strategies as st

import retrolight as rl
from retrolight.bake.settings import SETTINGS
from retrolight.formats import settings as settings_file
from tests.bake.drawings import creature, save

TEXT = 'version = 1\nblur = 1\n["*.png"]\nframe = "8x8"\n[pot.png]\nmaps = ["ao"]\ntop = 3\n'
VALUES = (
    *("0", "-1", "2.5", "1e99", "nan", "true", "1979-05-27", "99999999999999999999"),
    *('""', '"x"', '"8x"', '"\\u0000"', '"a.hex"', f'"{"a" * 300}"'),
    *("[]", "[1]", "[8, 8]", "[[1], 2]", "[1, 2, 300]", '["x", "y"]', "[{a = 1}]", "{a = 1}"),
)


def load_or_one_line(folder, text):
    (folder / "retrolight.toml").write_text(text, "utf-8")
    art = save(folder / "pot.png", creature(size=16))
    try:
        assert len(rl.load_sheet(art))
    except rl.RetrolightError as error:
        assert "\n" not in str(error)
    else:
        settings_file.save(art, {"strength": 2})
        assert settings_file.read(folder / "retrolight.toml", art)["strength"] == 2


@settings(max_examples=200)
@given(st.sampled_from(list(SETTINGS)), st.sampled_from(VALUES))
def test_any_value_of_any_setting_loads_or_gets_one_line(tmp_path_factory, name, value):
    load_or_one_line(tmp_path_factory.mktemp("settings"), f"{name} = {value}\n")


@settings(max_examples=200)
@given(st.integers(0, len(TEXT)), st.integers(0, 9), st.text('[]"=.*/\n 1x{}', max_size=5))
def test_a_damaged_file_loads_or_gets_one_line(tmp_path_factory, start, cut, junk):
    load_or_one_line(tmp_path_factory.mktemp("settings"), TEXT[:start] + junk + TEXT[start + cut :])
