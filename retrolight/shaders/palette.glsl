// One pixel of the palette path, for an engine that draws a sprite and all its lights in one pass.
// It reads the uniforms lamps, lamp_colors, lamp_count, ambient, bands, linear, dither and sectors.

// `cell` is a texel of the index texture, and `lean` the way that the pixel's face looks. `relight`
// is from rl_relight. All the light, the ambient too, is multiplied by `dimming`.
vec3 rl_palette(vec2 pixel, vec3 cell, vec2 lean, float relight, float dimming) {
    bool even = linear == 0.0;
    vec4 weights = rl_weights(lean, sectors);
    float threshold = bands > 0.0 ? rl_dither(pixel, dither) : 0.0;
    vec3 groups = vec3(0.0);
    for (int i = 0; i < MAX_LAMPS; i++) {
        if (i >= lamp_count) {
            break;
        }
        // Lights of one tint make one group, with one set of bands. The first of them adds it.
        vec3 own = rl_tint(lamp_colors[i].rgb);
        vec4 sides = vec4(0.0);
        for (int j = 0; j < MAX_LAMPS; j++) {
            vec4 color = lamp_colors[j];
            bool alike = distance(rl_tint(color.rgb), own) < 0.01;
            if (j >= lamp_count || (alike && j < i)) {
                break;
            }
            if (alike) {
                sides += rl_sides(rl_ray(lamps[j], pixel), color.a * rl_largest(color.rgb), sectors);
            }
        }
        groups += own * rl_group(dot(min(sides, RL_FULL), weights), weights, bands, even, threshold);
    }
    float band = rl_band(groups, bands, even, threshold);
    vec3 tint = rl_tint(groups);

    float row = relight > 0.503 ? rl_unshaded(cell) : floor(cell.r * 255.0 + 0.5);

    // Climb from the ambient to this band, and skip any shade that is darker than the one before.
    vec3 shade = vec3(0.0);
    for (float below = 0.0; below <= RL_MOST_BANDS; below += 1.0) {
        if (below > band) {
            break;
        }
        vec3 total = (ambient + tint * rl_band_strength(below, bands, even)) * dimming;
        vec3 next = rl_shade(row, rl_shoulder(total, even));
        shade = next.g >= shade.g ? next : shade;
    }
    return rl_ramps(cell.g < 0.5 ? row : shade.r, 0.0) / 255.0;
}
