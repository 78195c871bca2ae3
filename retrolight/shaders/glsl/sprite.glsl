// Load every texture with the nearest filter, and with no mipmaps, compression, premultiplied
// alpha or sRGB decoding.

in vec2 uv;                // (0, 0) is the top left of the sheet
uniform sampler2D art;     // NAME.png
uniform sampler2D indices; // NAME_index.png: red is the palette index; green is 0 where it glows
uniform sampler2D ramps;   // NAME_ramps.png: the palette and its shades
uniform vec2 ramps_size;   // in pixels
uniform sampler2D painted; // NAME_painted.png: where each frame's painted light comes from
uniform float has_painted; // 1 if that is bound; with 0, painted light gives way to any lamp
uniform vec2 size;         // of the sheet, in pixels
uniform vec3 ambient;      // the light where no lamp reaches
uniform float linear;      // 0 for even bands and a shoulder on bright light; 1 for neither

// Where the sprite is. Left at 0, lights are measured from the sheet's own top left.
uniform vec2 pivot;        // a point on the sheet, in pixels,
uniform vec2 place;        // and where in the world it is drawn
uniform vec2 flip;         // 1 on each axis that is mirrored about the pivot
uniform float angle;       // radians anticlockwise about the pivot, after the flip

#include "lighting.glsl"

// A direction on the sheet as one in the world. Both have y up.
vec2 turned(vec2 direction) {
    vec2 flipped = direction * (1.0 - 2.0 * flip);
    return cos(angle) * flipped + sin(angle) * vec2(-flipped.y, flipped.x);
}

// Where this fragment's texel is in the world. All of a texel gets one light, at any scale.
vec2 world_pixel() {
    vec2 down = vec2(1.0, -1.0);
    vec2 centre = place + down * turned(down * (floor(uv * size) + 0.5 - pivot));
    return floor(centre * 16.0 + 0.5) / 16.0 - 0.5;
}

// This fragment's texel in the left (0) or the right (1) half of the painted texture.
vec3 painted_texel(float side) {
    vec2 centre = (floor(uv * size) + 0.5) / size;
    return has_painted * texture(painted, vec2((centre.x + side) / 2.0, centre.y)).rgb;
}

// rl_middle, as a place in the world.
vec3 world_middle() {
    vec3 middle = rl_middle(painted_texel(0.0), painted_texel(1.0));
    vec2 down = vec2(1.0, -1.0);
    return vec3(world_pixel() + down * turned(down * middle.xy), middle.z);
}

// How far the painted light gives way. Green in column 1 of the ramps is the relight setting.
float sheet_relight(vec4 arriving) {
    float most = texture(ramps, vec2(1.5, 0.5) / ramps_size).g;
    return most * rl_relight(turned(rl_painted(painted_texel(1.0))), arriving, ambient);
}
