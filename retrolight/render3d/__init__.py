"""3D models to pixel art with true normals.

`render` does it all. Its steps are public too: pose a `Model`, `rasterise` the mesh through a
`Camera`, and `stylise` the layers with a `Look`.
"""

from retrolight.formats.model.scene import Mesh
from retrolight.render3d.camera import Camera
from retrolight.render3d.look import Look, stylise
from retrolight.render3d.mesh import build, join, move, smooth
from retrolight.render3d.model import Model
from retrolight.render3d.options import RenderOptions
from retrolight.render3d.picture import pixelate
from retrolight.render3d.raster import Layers, rasterise
from retrolight.render3d.rendering import Rendering
from retrolight.render3d.sheet import render

__all__ = [
    "Camera",
    "Layers",
    "Look",
    "Mesh",
    "Model",
    "RenderOptions",
    "Rendering",
    "build",
    "join",
    "move",
    "pixelate",
    "rasterise",
    "render",
    "smooth",
    "stylise",
]
