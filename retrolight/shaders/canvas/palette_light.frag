#include "canvas/light.glsl"

uniform float sectors;
uniform bool adding;

out vec4 sides; // when the brightest light wins, its weighed sides

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 given = rl_sides(light_ray(pixel), color.a, sectors);
    if (!adding) given = vec4(dot(given, bytes(texelFetch(normals, pixel, 0).r).wzyx));
    sides = given / 255;
}
