#include "lighting.glsl"
#include "canvas/words.glsl"

uniform usampler2D colors, normals, table, starts, positions; // the last three are shade_table.py's
uniform sampler2D sums, extras; // sides and tints
uniform int rows, only_tint; // the tint of all the lights, or -1 if they differ
uniform usampler2D glows;
uniform bool adding, glowing;

out uint result; // a pixel; or, with no alpha, a tint that the table lacks

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 sides = round(texelFetch(sums, pixel, 0) * 255);
    vec4 weights = bytes(texelFetch(normals, pixel, 0).r).wzyx;
    float weighed = adding ? dot(min(sides, RL_FULL), weights) : sides.a;
    vec3 colored = only_tint < 0 ? texelFetch(extras, pixel, 0).rgb : vec3(0);
    if (glowing) {
        vec4 glow = bytes(texelFetch(glows, pixel, 0).r);
        float scale = round(256 * 4 * RL_UNIT / RL_FLAT_GAIN * RL_GLOW_ENERGY / 255);
        float amount = floor(glow.a * scale / 256);
        weighed = adding ? min(weighed + amount, 4 * RL_FULL) : max(weighed, amount);
        colored = adding ? colored + glow.bgr * amount / 255 : max(colored, glow.bgr * amount / 255);
    }
    int tint = only_tint;
    if (tint < 0) {
        vec3 mixed = rl_tint(colored, weighed);
        tint = int(dot(round(mixed * RL_TINT_STEPS), vec3(100, 10, 1)));
    }
    int start = int(word(starts, tint));
    if (start < 0) {
        result = uint(tint);
        return;
    }
    int darkness = int(4 * RL_FULL - weighed) + (weights == vec4(1) ? 256 : 0);
    int band = (int(word(positions, darkness)) - int(threshold(pixel) * 8192)) >> 13;
    result = word(table, start + band * rows + int(texelFetch(colors, pixel, 0).r >> 9));
}
