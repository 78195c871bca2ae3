// The table of shades: which palette colour each colour shows under any light. It reads the
// uniforms ramps and ramps_size.
//
// The texture has three blocks of rows, for lights whose strongest channel is red, green and blue.
// Each block has a row for each colour. Column 0 is the colour itself, and column 1 holds facts
// about the sheet. The rest are the levels of each hue of light. There, red is the row of the
// shade, green is its rank from dark to light, and blue is its hue, as a point on a grid of
// 16 by 16.

vec3 rl_ramps(float row, float column) {
    return floor(texture(ramps, (vec2(column, row) + 0.5) / ramps_size).rgb * 255.0 + 0.5);
}

// A colour's shade when its red, green and blue are multiplied by `total`.
vec3 rl_shade(float row, vec3 total) {
    float top = rl_largest(total);
    float block = total.r == top ? 0.0 : (total.g == top ? 1.0 : 2.0);
    vec2 others = block == 0.0 ? total.gb : (block == 1.0 ? total.br : total.rg);
    vec2 hue = floor(RL_HUE_STEPS * others / max(top, 1e-9) + 0.501);
    float level = min(floor(RL_DRAWN_LEVEL * sqrt(top) + 0.501), RL_LEVELS - 1.0);
    float column = (hue.x * (RL_HUE_STEPS + 1.0) + hue.y) * RL_LEVELS + level;
    return rl_ramps(row + block * ramps_size.y / 3.0, 2.0 + column);
}

float rl_hue_distance(vec3 one, vec3 other) {
    vec2 both = vec2(one.b, other.b);
    vec2 high = floor((both + 0.5) / 16.0);
    vec2 low = both - 16.0 * high;
    return length(vec2(high.x - high.y, low.x - low.y));
}

// Whether a shade is a small step to a hue far from its neighbours', and so would show as a ring.
bool rl_is_detour(vec3 low, vec3 middle, vec3 high) {
    float through = rl_hue_distance(low, middle) + rl_hue_distance(middle, high);
    float rise = dot(rl_ramps(high.r, 0.0) - rl_ramps(low.r, 0.0), vec3(0.25, 0.5, 0.25));
    return through - rl_hue_distance(low, high) > RL_DETOUR && rise < RL_SMALL_STEP;
}
