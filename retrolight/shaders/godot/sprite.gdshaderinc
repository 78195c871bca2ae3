#include "lighting.glsl"

// ---- Godot
//
// The CanvasTexture's specular slot holds NAME_index.png, which then follows the art into a TileSet.
// Red is the palette index, green is 0 where a pixel glows, and blue is the normal sprite's code.
// The spare bits of green and blue lead to the unshaded colour: see rl_unshaded.

uniform sampler2D ramps : filter_nearest, hint_default_transparent; // the palette and its shades
uniform sampler2D painted : filter_nearest, hint_default_black; // where painted light comes from
uniform float bands : hint_range(0.0, 32.0, 1.0) = 6.0; // 0 is smooth
uniform float linear : hint_range(0.0, 1.0, 1.0) = 0.0; // 1 is banding="linear"
uniform float dither : hint_range(0.0, 64.0, 2.0) = 0.0; // Bayer 2, 4 or 8; 64 for noise
uniform bool world_grid = false; // light whole world pixels, for a node that stretches its texture

// lights.gd fills these in from the scene.
group_uniforms scene;
const int MAX_LAMPS = 32;
uniform vec4 lamps[MAX_LAMPS];
uniform vec4 lamp_colors[MAX_LAMPS];
// xy is how far the lamp is from its node, z is 1 if it has our texture, and w is its blend mode.
uniform vec4 lamp_nodes[MAX_LAMPS];
uniform int lamp_count = 0; // the lamps that add or mix come first,
uniform int subtract_count = 0; // and then those that subtract
uniform bool all_add = true;
uniform vec3 ambient = vec3(1.0);
group_uniforms;

varying vec2 world;

// What a step of one texel, right and down, is in the world. It holds every flip and turn, whether
// that is the node's, its parent's or a tile's.
mat2 texel_axes(vec2 texel, vec2 place) {
    return mat2(dFdx(place), dFdy(place)) * inverse(mat2(dFdx(texel), dFdy(texel)));
}

// Where a fragment's texel is in the world. All of a texel gets one light, at any scale.
vec2 world_pixel(vec2 texel, vec2 place, mat2 axes) {
    vec2 centre = place + axes * (0.5 - fract(texel));
    return world_grid ? floor(place) : round(centre * 16.0) / 16.0 - 0.5;
}

// A direction on the sheet as one in the world. Both have y up.
vec2 turned(vec2 direction, mat2 axes) {
    vec2 moved = normalize(axes[0]) * direction.x - normalize(axes[1]) * direction.y;
    return direction == vec2(0.0) ? direction : vec2(moved.x, -moved.y);
}

// How far the painted light gives way at a texel of a texture of `size`, which is at `pixel` in the
// world. Green in column 1 of the ramps is the sheet's relight setting.
float scene_relight(vec2 texel, vec2 size, vec2 pixel, mat2 axes) {
    // A TileSet draws from a copy of the sheet that has a pixel of padding all round each tile.
    // That can be undone unless the sheet has margins, and then the direction is left unknown.
    // This is in floats, because with integer division Mesa's compiler can fail to finish.
    vec2 sheet = vec2(textureSize(painted, 0)) * vec2(0.5, 1.0);
    vec2 padding = round(size) - sheet;
    vec2 tiles = max(round(padding / 2.0), 1.0);
    vec2 tile = round(sheet / tiles);
    float padded = float(padding == 2.0 * tiles && tile * tiles == sheet);
    float known = padded + float(padding == vec2(0.0));
    vec2 at = floor(texel) + 0.5;
    at = (at - padded * (1.0 + 2.0 * floor(at / (tile + 2.0)))) / sheet * vec2(0.5, 1.0);
    vec3 right = known * textureLod(painted, at + vec2(0.5, 0.0), 0.0).rgb;
    vec3 middle = rl_middle(known * textureLod(painted, at, 0.0).rgb, right);
    middle = vec3(pixel + axes * middle.xy, middle.z * length(axes[0]));
    vec4 arriving = vec4(0.0);
    for (int i = 0; i < lamp_count; i++) {
        arriving += rl_arriving(lamps[i], lamp_colors[i], middle);
    }
    float most = texelFetch(ramps, ivec2(1, 0), 0).g;
    return most * rl_relight(turned(rl_painted(right), axes), arriving, ambient);
}
