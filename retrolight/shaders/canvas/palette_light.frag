#include "canvas/light.glsl"

uniform float sectors;
uniform bool adding;

out vec4 sides; // in quarters; when the brightest light wins, its weighed sides

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 given = rl_sides(light_ray(pixel), color.a, sectors);
    if (adding) sides = 4 * given / 255;
    else sides = vec4(dot(floor(given), bytes(texelFetch(normals, pixel, 0).r).wzyx)) / 255;
}
