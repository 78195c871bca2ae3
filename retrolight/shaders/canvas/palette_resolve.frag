#include "lighting.glsl"
#include "canvas/words.glsl"

uniform usampler2D colors, normals, table, starts;
uniform sampler2D sums, extras; // sides and tints
uniform float band_width;
uniform bool adding, tinted;

out uint result; // a pixel; or, with no alpha, the code of a tint that the table lacks

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 sides = round(texelFetch(sums, pixel, 0) * 255);
    vec4 weights = bytes(texelFetch(normals, pixel, 0).r).wzyx;
    float weighed = adding ? dot(min(sides, RL_FULL), weights) : sides.a;
    float darkness = 4 * RL_FULL - weighed + floor(threshold(pixel) * band_width);
    int place = int(texelFetch(colors, pixel, 0).r) + int(darkness);
    if (tinted) {
        int code = int(rl_tint_code(texelFetch(extras, pixel, 0).rgb));
        int start = int(word(starts, code));
        if (code > 0 && start == 0) {
            result = uint(code);
            return;
        }
        place += start;
    }
    result = word(table, place);
}
