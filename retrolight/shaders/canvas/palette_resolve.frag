#include "lighting.glsl"
#include "canvas/words.glsl"

uniform usampler2D colors, glows, table, starts; // the last two are shade_table.py's
uniform sampler2D extras; // the pools of light
uniform int rows;
uniform float bands;
uniform bool adding, glowing, even;

out uint result; // a pixel; or, with no alpha, a tint that the table lacks

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 pools = texelFetch(extras, pixel, 0).rgb;
    if (glowing) {
        vec4 glow = bytes(texelFetch(glows, pixel, 0).r) / 255;
        vec3 given = glow.bgr * glow.a * RL_GLOW_ENERGY;
        pools = adding ? pools + given : max(pools, given);
    }
    int tint = int(dot(round(rl_tint(pools) * RL_TINT_STEPS), vec3(100, 10, 1)));
    int start = int(word(starts, tint));
    int band = int(rl_band(pools, bands, even, threshold(pixel)));
    int row = int(texelFetch(colors, pixel, 0).r >> 9);
    result = start < 0 ? uint(tint) : word(table, start + band * rows + row);
}
