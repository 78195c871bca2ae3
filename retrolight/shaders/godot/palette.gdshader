// Light that moves each pixel along its ramps: retrolight's palette path. It needs all the lights
// at once, which light() cannot give, so the node must have lights.gd on a child.
shader_type canvas_item;
render_mode unshaded;

#include "godot/sprite.gdshaderinc"
varying vec4 modulation;

uniform float sectors = 8.0; // how many faces there are, for ramps that do not say

// Facts about the sheet come from its ramps, which every export refreshes. A material that you have
// edited is kept, so a fact stored there would go stale. Blue in column 1 is the number of faces.
float sheet_sectors() {
    float stored = round(texelFetch(ramps, ivec2(1, 0), 0).b * 255.0);
    return stored > 0.0 ? stored : sectors;
}
#define sectors sheet_sectors()
#define ramps_size vec2(textureSize(ramps, 0))

#include "shades.glsl"

// All the sheets of a project share this shader, and one that retrolight 0.1 exported has narrower
// ramps: plain steps, with the colour itself in column 324. Exporting it again gives it the table.
vec3 sheet_shade(float row, vec3 total) {
    if (ramps_size.x > 1024.0) {
        return rl_shade(row, total);
    }
    float level = dot(total, vec3(0.299, 0.587, 0.114));
    float down = round(rl_ramps(row, 1.0).r * (1.0 - pow(clamp(level, 1e-9, 1.0), 0.7)));
    return vec3(rl_ramps(row, 324.0 + down - step(1.2, level)).r, 0.0, 0.0);
}
#define rl_shade sheet_shade

#include "palette.glsl"

// The strength of the band that one light would give a pixel by itself.
float alone(vec4 ray, float power, vec4 weights, float threshold) {
    float weighed = dot(floor(rl_sides(ray, power, sectors)), weights);
    return rl_group(weighed, weights, bands, linear == 0.0, threshold);
}

// rl_palette only adds light. This is the share of its light that is left once Mix lights have
// replaced some of the rest, and Subtract lights have taken theirs away.
float share_left(vec2 pixel, vec2 lean) {
    float threshold = rl_dither(pixel, dither);
    vec4 weights = rl_weights(lean, sectors);
    float added = rl_largest(ambient);
    float mixed = 0.0;
    float unmixed = 1.0;
    float subtracted = 0.0;
    for (int i = 0; i < lamp_count + subtract_count; i++) {
        vec4 ray = rl_ray(lamps[i], pixel);
        float lit = alone(ray, lamp_colors[i].a * rl_largest(lamp_colors[i].rgb), weights, threshold);
        if (i >= lamp_count) {
            subtracted += lit;
        } else if (lamp_nodes[i].w == 2.0) { // Light2D.BLEND_MODE_MIX
            mixed += lit;
            unmixed *= max(1.0 - alone(ray, 1.0, weights, threshold), 0.0);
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
    float face = mod(round(cell.b * 255.0), 128.0);
    float angle = (face - 1.0) * TAU / sectors;
    vec2 lean = turned(vec2(cos(angle), sin(angle)) * sign(face), axes);
    vec2 pixel = world_pixel(texel, world, axes);
    float dimming = all_add ? 1.0 : share_left(pixel, lean);
    float relight = scene_relight(texel, 1.0 / TEXTURE_PIXEL_SIZE, pixel, axes);
    vec3 shade = rl_palette(pixel, cell, lean, relight, dimming);
    COLOR = modulation * vec4(shade, step(0.5, texture(TEXTURE, UV).a));
}
