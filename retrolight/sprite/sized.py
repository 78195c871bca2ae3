"""The ways in which pygame asks a Surface for its size."""

from typing import TYPE_CHECKING


class SizedLikeASurface:
    """For a class that has a `size`, and that games use where they used a Surface."""

    if TYPE_CHECKING:

        @property
        def size(self) -> tuple[int, int]:
            """Width and height."""

    def get_size(self) -> tuple[int, int]:
        """As on a Surface."""
        return self.size

    def get_width(self) -> int:
        """As on a Surface."""
        return self.size[0]

    def get_height(self) -> int:
        """As on a Surface."""
        return self.size[1]
