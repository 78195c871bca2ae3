"""Plan the export of a cart to its own console, with every sprite left where it is."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from retrolight.arrays import Faces
from retrolight.assets.picture import Picture
from retrolight.errors import RetrolightError
from retrolight.export.cart.plan import Plan, ramps
from retrolight.formats import cart as carts
from retrolight.formats.cart import record, selection
from retrolight.formats.cart.base import TILE, Cart, join, split
from retrolight.formats.cart.record import CartRecord

_KEEP_FACES = {"sprites", "frame", "transparent", "faces", "palette", "maps"}


def adopt(
    name: str, cart: Cart, picture: Picture, asked: Collection[str]
) -> tuple[Plan, CartRecord | None]:
    """The plan, and the record of the cart's last export if it had one.

    Such a cart keeps its faces and ramps, unless the settings named in `asked` call for others.
    """
    if len(picture.palette) != len(cart.colors):
        raise RetrolightError(
            f"{name} has {len(cart.colors)} colours and the --palette has {len(picture.palette)}; "
            "give one with a colour for each of the cart's, in order"
        )
    choice = carts.choose(name, cart, picture.options)
    frames = [
        frame
        for frame in choice.frames
        if not choice.unused.issuperset(selection.tiles(frame, cart.columns))
    ]
    made, notes = choice.record, []
    if skipped := sorted(cart.foreign() & choice.unused):
        notes.append(
            f"sprites {selection.ranges(skipped)} look like map data and stay unlit; if they are "
            "art, name them in --sprites"
        )
    if made and (before := record.find(name, cart)) and before.below != made.below:
        taken = sorted({at for _, at, _ in before.below} - {at for _, at, _ in made.below})
        notes.append(f"tiles {selection.ranges(taken)} held faces, and are now your sprites")
    plan = Plan(
        sheet=made.art(cart) if made else cart.sheet,
        colors=cart.colors,
        faces=picture.faces * ~picture.glow,
        count=picture.face_count,
        frames=frames,
        sprites=choice.sprites,
        transparent=choice.transparent,
        ramps=ramps(picture.palette, len(cart.colors)),
        own_ramps=picture.options.palette is not None,
        notes=notes,
    )
    if made is None:
        return plan, None
    if len(made.ramps) == 2 * np.size(plan.ramps) and not plan.own_ramps:
        kept = np.frombuffer(bytes.fromhex(made.ramps), np.uint8) % np.int16(len(cart.colors))
        plan = replace(plan, ramps=kept.reshape(len(plan.ramps), -1).tolist(), own_ramps=True)
    same = len(made.face_colors) == plan.count and made.transparent in (None, plan.transparent)
    if same and _KEEP_FACES.issuperset(asked) and not (picture.source and picture.source.painted):
        plan = replace(plan, faces=_with_kept_faces(name, cart, made, plan))
    return plan, made


def _with_kept_faces(name: str, cart: Cart, made: CartRecord, plan: Plan) -> Faces:
    """The stored faces of every sprite that was not redrawn. They may have come from a painted map
    or a 3D model, which a new bake could not match."""
    size = cart.columns, len(cart.sheet) // TILE
    named, others = selection.select(name, made.sprites, *size)
    stored, redrawn, faces = made.faces(cart), made.redrawn(cart), split(plan.faces)
    then, now = (
        {
            frame: own
            for frames, own in selection.own_settings(name, text, *size)
            for frame in frames
        }
        for text in (made.sprites, plan.sprites)
    )
    for frame in {*named, *others}.intersection(plan.frames):
        if then.get(frame) != now.get(frame):
            continue
        tiles = selection.tiles(frame, cart.columns)
        if redrawn.isdisjoint(tiles) and not stored.keys().isdisjoint(tiles):
            for tile in tiles:
                faces[tile] = made.codes(stored[tile], plan.count) if tile in stored else 0
    return join(faces, cart.columns)
