// One smooth point light, placed in the sheet's UV space. Its light is round on any sheet.

uniform vec4 lamp_uv;    // u, v; then height and radius, as fractions of the sheet's width
uniform vec4 lamp_color; // red, green, blue, energy
#include "glsl/rgb.glsl"

void main() {
    vec4 lamp = lamp_uv * size.xyxx;
    float lit = rl_diffuse(world_normal(), rl_ray(lamp, world_pixel()), 0.0, false, 0.0);
    vec4 arriving = rl_arriving(lamp, lamp_color, world_middle());
    frag_color = exposed(lamp_color.rgb * lamp_color.a * lit, vec3(0.0), arriving);
}
