#include "lighting.glsl"
#include "canvas/words.glsl"

uniform usampler2D colors, glows, table, starts; // the last two are shade_table.py's
uniform sampler2D extras; // the groups of lights
uniform int rows;
uniform float bands;
uniform bool adding, glowing, even;

out uint result; // a pixel; or, with no alpha, a tint that the table lacks

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 groups = texelFetch(extras, pixel, 0).rgb;
    if (glowing) {
        vec4 glow = bytes(texelFetch(glows, pixel, 0).r) / 255;
        vec3 given = glow.bgr * glow.a * RL_GLOW_ENERGY;
        groups = adding ? groups + given : max(groups, given);
    }
    int tint = int(dot(round(rl_tint(groups) * RL_TINT_STEPS), vec3(100, 10, 1)));
    int start = int(word(starts, tint));
    int band = int(rl_band(groups, bands, even, threshold(pixel)));
    int row = int(texelFetch(colors, pixel, 0).r >> 9);
    result = start < 0 ? uint(tint) : word(table, start + band * rows + row);
}
