#include "canvas/light.glsl"

uniform float sectors;
uniform bool adding;

layout(location = 0) out vec4 sides; // when the brightest light wins, its weighed sides
layout(location = 1) out vec4 tints;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 given = rl_sides(light_ray(pixel), color.a, sectors);
    float taken = dot(given, bytes(texelFetch(normals, pixel, 0).r).wzyx);
    tints = color * taken;
    sides = (adding ? given : vec4(taken)) / 255;
}
