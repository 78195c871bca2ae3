"""What an artist does to files, and how a test sees the result."""

import os
import subprocess
import sys
from pathlib import Path

from PIL import Image

import retrolight as rl
from tests.bake.drawings import rgba

LEFT = (37, 128, 218, 255)
"""The colour of face 5."""
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(Path(rl.__file__).parents[1])}


def files(folder="."):
    """The content and time of every file but retrolight's own records."""
    found = (path for path in sorted(Path(folder).rglob("*")) if ".retrolight" not in path.parts)
    return {p.as_posix(): (p.read_bytes(), p.stat().st_mtime_ns) for p in found if p.is_file()}


def paint(name, color=LEFT, mode="RGBA", at=(12, 12)):
    """Paint as an editor does that keeps nothing but the pixels."""
    pixels = rgba(name)
    pixels[at] = color
    Image.fromarray(pixels).convert(mode).save(name)


def optimise(*names):
    """Save again without any chunks, and with black under the transparent pixels."""
    for name in names:
        pixels = rgba(name)
        Image.fromarray(pixels * (pixels[..., 3:] > 0)).save(name, optimize=True)


def without_scipy(code):
    script = f"import sys; sys.modules['scipy'] = None; import retrolight as rl; {code}"
    return subprocess.run([sys.executable, "-c", script], env=ENVIRONMENT, capture_output=True)
