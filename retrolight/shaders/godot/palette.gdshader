// Light that moves each pixel along its ramps: retrolight's palette path. It needs all the lights
// at once, which light() cannot give, so the node must have lights.gd on a child.
shader_type canvas_item;
render_mode unshaded;

#include "godot/sprite.gdshaderinc"
varying vec4 modulation;

uniform sampler2D ramps : filter_nearest;
uniform float sectors = 8.0; // how many faces there are, for ramps that do not say

// Facts about the sheet come from its ramps, which every export refreshes. A material that you have
// edited is kept, so a fact stored there would go stale. Blue in column 1 is the number of faces.
float sheet_sectors() {
    float stored = round(texelFetch(ramps, ivec2(1, 0), 0).b * 255.0);
    return stored > 0.0 ? stored : sectors;
}
#define sectors sheet_sectors()
#define ramps_size vec2(textureSize(ramps, 0))

#include "palette.glsl"

// rl_palette only adds light. This is the share of its light that is left once Mix lights have
// replaced some of the rest, and Subtract lights have taken theirs away.
float share_left(vec2 pixel, vec2 lean) {
    float threshold = rl_dither(pixel, dither);
    vec4 weights = rl_weights(lean, sectors);
    float added = dot(ambient, RL_LUMA);
    float mixed = 0.0;
    float unmixed = 1.0;
    float subtracted = 0.0;
    for (int i = 0; i < lamp_count + subtract_count; i++) {
        vec4 ray = rl_ray(lamps[i], pixel);
        vec4 color = lamp_colors[i];
        float power = color.a * max(max(color.r, color.g), color.b);
        float lit = rl_band(dot(rl_sides(ray, power, sectors), weights), bands, threshold);
        if (i >= lamp_count) {
            subtracted += lit;
        } else if (lamp_nodes[i].w == 2.0) { // Light2D.BLEND_MODE_MIX
            mixed += lit;
            float cover = rl_band(dot(rl_sides(ray, 1.0, sectors), weights), bands, threshold);
            unmixed *= max(1.0 - cover, 0.0);
        } else {
            added += lit;
        }
    }
    float total = added + mixed;
    return total > 0.0 ? max(added * unmixed + mixed - subtracted, 0.0) / total : 1.0;
}

void vertex() {
    world = (MODEL_MATRIX * vec4(VERTEX, 0.0, 1.0)).xy;
    modulation = COLOR;
}

void fragment() {
    vec2 texel = UV / TEXTURE_PIXEL_SIZE;
    mat2 axes = texel_axes(texel, world);
    vec3 cell = texture(SPECULAR_SHININESS_TEXTURE, UV).rgb;
    float face = round(cell.b * 255.0);
    float angle = (face - 1.0) * TAU / sectors;
    vec2 lean = turned(vec2(cos(angle), sin(angle)) * sign(face), axes);
    vec2 pixel = world_pixel(texel, world, axes);
    if (!all_add && cell.g > 0.5) {
        // Start further down the ramp: two walks down a ramp multiply their levels.
        cell.r = rl_shade(round(cell.r * 255.0), share_left(pixel, lean)) / 255.0;
    }
    vec3 shade = rl_palette(pixel, cell.rg, lean);
    COLOR = modulation * vec4(shade, step(0.5, texture(TEXTURE, UV).a));
}
