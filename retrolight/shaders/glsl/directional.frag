// One smooth light from far away, such as the sun.

uniform vec3 toward;     // the way to the light: x right, y up, z to the viewer
uniform vec4 lamp_color; // red, green, blue, energy
#include "glsl/rgb.glsl"

void main() {
    float lit = rl_diffuse(world_normal(), vec4(toward, 1.0), 0.0, false, 0.0);
    vec4 arriving = rl_arriving(vec4(toward, -1.0), lamp_color, world_middle());
    frag_color = exposed(lamp_color.rgb * lamp_color.a * lit, vec3(0.0), arriving);
}
