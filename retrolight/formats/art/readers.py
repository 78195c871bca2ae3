"""Which module reads which file. Each has `read(path, layout) -> Art`."""

from importlib import import_module
from pathlib import Path

from retrolight.errors import RetrolightError
from retrolight.formats.art.base import Art, Layout

_IMAGES = ".png .gif .apng .webp .bmp .tga .qoi .pcx .tif .tiff .jpg .jpeg"

# In order of their claim to a name: of pot.png and pot.gif, the first has pot_n.png.
READERS = {
    **dict.fromkeys(_IMAGES.split(), "art.image"),
    ".aseprite": "art.aseprite",
    ".ase": "art.aseprite",
    ".p8": "cart",
    ".p8.png": "cart",
    ".tic": "cart",
    ".pyxres": "cart",
    ".lua": "cart",
    ".json": "art.atlas",
}
MODELS = {".glb": "gltf", ".gltf": "gltf", ".obj": "meshes", ".ply": "meshes", ".stl": "meshes"}
LEVELS = (".tmx", ".tmj")


def ending(path: Path) -> str:
    """The longest ending in READERS that a file's name has; failing that, its own.

    >>> ending(Path("GAME.P8.PNG")), ending(Path("notes.txt"))
    ('.p8.png', '.txt')
    """
    name = path.name.lower()
    return max(filter(name.endswith, READERS), key=len, default=path.suffix.lower())


def reader(path: Path) -> str | None:
    """The module for a file's ending. `read_art` tries any other file as an image."""
    return READERS.get(ending(path))


def read_art(path: Path, layout: Layout) -> Art:
    """Any file of art."""
    if ending(path) in MODELS:
        raise RetrolightError(f"{path} is a 3D model; make sprites of it with retrolight render")
    if ending(path) in LEVELS:
        raise RetrolightError(f"{path} is a Tiled map; load it with load_map, or name a tileset")
    if path.name.lower().endswith((".p64", ".p64.png")):
        raise RetrolightError(f"{path} is a Picotron cart, which is not read; save its art as PNG")
    if ending(path) == ".pyxapp":
        raise RetrolightError(f"{path} is a packaged Pyxel app; unzip it, and name its .pyxres")
    art: Art = import_module(f"retrolight.formats.{reader(path) or 'art.image'}").read(path, layout)
    return art
