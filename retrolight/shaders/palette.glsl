// One pixel of the palette path, for an engine that draws a sprite and all its lights in one pass.
// It reads the uniforms lamps, lamp_colors, lamp_count, ambient, bands, linear, dither and sectors.

// `cell` is a texel of the index texture, and `lean` the way that the pixel's face looks. `relight`
// is how far the painted light gives way. All the light, the ambient too, is multiplied by `dimming`.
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
        float weighed = dot(min(floor(sides), RL_FULL), weights);
        groups += own * rl_group(weighed, weights, bands, even, threshold);
    }
    float band = rl_band(groups, bands, even, threshold);
    vec3 tint = rl_tint(groups);

    float row = relight > rl_turn(lean) ? rl_unshaded(cell) : floor(cell.r * 255.0 + 0.5);

    // Climb the bands from the ambient, and skip any shade that is darker than the one before or is
    // a detour. That is known only once the next shade is.
    vec3 shade = rl_shade(row, rl_shoulder(ambient * dimming, even));
    vec3 before = shade;
    vec3 kept = shade;
    for (float step_up = 1.0; step_up <= RL_MOST_BANDS; step_up += 1.0) {
        if (step_up > rl_palette_bands(bands)) {
            break;
        }
        vec3 total = (ambient + tint * rl_band_strength(step_up, bands, even)) * dimming;
        vec3 next = rl_shade(row, rl_shoulder(total, even));
        if (next.g >= shade.g && next.r != shade.r) {
            kept = shade.r != row && rl_is_detour(before, shade, next) ? kept : shade;
            if (step_up > band) {
                shade = kept;
                break;
            }
            before = shade;
            shade = next;
        }
    }
    return rl_ramps(cell.g < 0.5 ? row : shade.r, 0.0) / 255.0;
}
