// Bands the summed lights of one tint, to be blended with those of the other tints.

#include "lighting.glsl"
#include "canvas/words.glsl"

uniform usampler2D normals;
uniform sampler2D sums;
uniform vec3 tint;
uniform float bands;
uniform bool adding, even;

out vec4 group;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 sides = round(texelFetch(sums, pixel, 0) * 255);
    vec4 weights = bytes(texelFetch(normals, pixel, 0).r).wzyx;
    float weighed = adding ? dot(floor(sides / 4), weights) : sides.a;
    group = vec4(tint * rl_group(weighed, weights, bands, even, threshold(pixel)), 0);
}
