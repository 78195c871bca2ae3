"""Readers are imported by name, and shaders and weights are data: PyInstaller sees neither."""

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

hiddenimports = collect_submodules(
    "retrolight.formats", lambda name: not name.startswith("retrolight.formats.model")
)
datas = collect_data_files("retrolight", excludes=["apps", "carts"])
