// One smooth point light, placed in pixels.

uniform vec4 lamp;       // x, y (down), height, radius
uniform vec4 lamp_color; // red, green, blue, energy
#include "glsl/rgb.glsl"

void main() {
    float lit = rl_diffuse(world_normal(), rl_ray(lamp, world_pixel()), 0.0, false, 0.0);
    vec4 arriving = rl_arriving(lamp, lamp_color, world_middle());
    frag_color = exposed(lamp_color.rgb * lamp_color.a * lit, vec3(0.0), arriving);
}
