#include "lighting.glsl"
#include "canvas/words.glsl"

flat in vec4 window; // left, top, right, bottom
flat in vec4 lamp;
flat in vec4 cone;
flat in vec4 shadow; // its mask's left, top, width (0: none; negative: of bytes) and first word
flat in vec4 color;
flat in float curve; // where its falloff starts in `curves`; negative for the default

uniform usampler2D normals, lifts, masks, curves;
uniform float lift;
uniform int only; // which pixels to light: 0 for all, 1 for the floor, 2 for upright ones
uniform bool shadows, shaped; // whether any light has a mask; a cone or a curve

// PLAIN is true in a second copy of each program, for frames with none of those and nothing
// upright. A software renderer pays even for the branches that it does not take.

const int CURVE_STEPS = 1024;

// This light's ray at a pixel. Upright pixels take the ray at their foot.
vec4 light_ray(ivec2 pixel) {
    vec2 foot = vec2(pixel);
    if (!PLAIN && lift > 0) {
        uint rows = texelFetch(lifts, pixel, 0).r; // 0 on the floor, else 1 + the rows to its foot
        if (only == (rows == 0u ? 2 : 1)) discard;
        foot.y += max(float(rows) - 1, 0);
        if (foot.y < window.y || foot.y >= window.w) discard;
    }
    vec4 ray = rl_ray(lamp, foot);
    if (ray.w <= 0) discard;
    if (!PLAIN && shadows && shadow.z > 0) {
        ivec2 at = ivec2(foot - shadow.xy);
        int bit = at.y * int(shadow.z) + at.x;
        if ((word(masks, int(shadow.w) + (bit >> 5)) >> (bit & 31) & 1u) == 0u) discard;
    }
    float share = 1;
    if (!PLAIN && shadows && shadow.z < 0) {
        ivec2 at = ivec2(foot - shadow.xy);
        int place = at.y * int(-shadow.z) + at.x;
        share = bytes(word(masks, int(shadow.w) + (place >> 2)))[place & 3] / 255;
        if (share == 0) discard;
    }
    if (!PLAIN && shaped) {
        if (curve >= 0) {
            float along = min(length(ray.xy) / lamp.w, 0.999999) * CURVE_STEPS;
            int place = int(curve) + int(along);
            vec2 ends = uintBitsToFloat(uvec2(word(curves, place), word(curves, place + 1)));
            ray.w = mix(ends.x, ends.y, fract(along));
        }
        ray.w *= rl_spot(cone, ray.xy);
    }
    ray.w *= share;
    return ray;
}
