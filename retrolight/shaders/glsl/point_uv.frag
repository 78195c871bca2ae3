// One smooth point light, placed in the sheet's UV space. Its light is round on any sheet.

uniform vec4 lamp_uv;    // u, v; then height and radius, as fractions of the sheet's width
uniform vec4 lamp_color; // red, green, blue, energy
#include "glsl/rgb.glsl"

void main() {
    vec4 ray = rl_ray(lamp_uv * size.xyxx, world_pixel());
    float lit = rl_diffuse(world_normal(), ray, 0.0, false, 0.0);
    frag_color = exposed(lamp_color.rgb * lamp_color.a * lit, vec3(0.0), true);
}
