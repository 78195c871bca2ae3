"""What `reference.py` says that a canvas should show. Every shader is compared with this."""

import numpy as np

import retrolight as rl
from retrolight.colour import dither
from retrolight.runtime.gbuffer import painted
from retrolight.runtime.shading import reference


def incident(light, x, y, curve=reference.falloff):
    """A `Light` or a `Sun` as it reaches the pixels (x, y)."""
    if isinstance(light, rl.Sun):
        return reference.directional_light(
            light.direction, light.elevation, light.color, light.energy
        )
    place = np.floor(light.pos), light.radius, light.height
    point = reference.point_light(x, y, *place, light.color, light.energy, curve)
    return reference.spot(point, light.direction, light.spread) if light.spread < 360 else point


def relight_share(canvas, painted_light, curve=reference.falloff):
    """How far a sprite's painted light gives way. Each lamp counts as at its nearer side."""
    x, y, radius, _ = painted_light
    lights = []
    for light in canvas.lights:
        if isinstance(light, rl.Light):
            left, top = np.floor(light.pos)
            t = max(np.hypot(left - x, top - y) - radius, 0) / light.radius
            ray = reference.point_light(
                x, y, (left, top), np.inf, light.height, light.color, light.energy
            )
            ray = ray._replace(strength=curve(np.float64(t)) if t < 1 else 0)
            lights.append(
                reference.spot(ray, light.direction, light.spread) if light.spread < 360 else ray
            )
        else:
            lights.append(incident(light, x, y))
    return reference.relight_share(painted_light.toward, lights, canvas._shading_settings())


def picture(canvas, sprite, corner=(0, 0), curve=reference.falloff):
    """A sprite at a place in the world, under a canvas's lights and settings, as (h, w, 3)."""
    y, x = np.indices(sprite.faces.shape)
    lights = [incident(light, x + corner[0], y + corner[1], curve) for light in canvas.lights]
    settings, thresholds = canvas._shading_settings(), np.zeros(())
    if canvas.dither:
        thresholds = dither.thresholds(canvas.dither, x.shape, corner)
    colors = sprite.pixels[..., :3]
    if light := painted.fit([(sprite, *corner)]):
        share = sprite.relight * relight_share(canvas, light, curve)
        if canvas.palette:
            share = share > painted.turns(sprite.face_count)[sprite.faces]
        share = (painted.changing(sprite) * share * 1.0)[..., None]
        mixed = colors * (1 - share) + sprite.palette.colors[sprite.unshaded] * share
        colors = np.rint(mixed).clip(0, 255).astype(np.uint8)
    if palette := canvas.palette:
        indices = palette.nearest(colors)
        shown = reference.shade_palette(
            indices, sprite.faces, palette, lights, settings, thresholds
        )
        lit = palette.colors[shown]
    else:
        lit = reference.shade_rgb(colors, sprite.normals, lights, settings, thresholds)
    return np.where(sprite.glow[..., None], colors, lit)
