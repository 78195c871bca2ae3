// Several lights in full colour, in bands: retrolight's RGB path.

#include "glsl/lamps.glsl"
uniform float specular;    // how strongly surfaces glint
#include "glsl/rgb.glsl"

#include "glsl/arriving.glsl"

void main() {
    vec2 pixel = world_pixel();
    vec3 normal = world_normal();
    float threshold = rl_dither(pixel, dither);
    vec3 light = vec3(0.0);
    vec3 glint = vec3(0.0);
    for (int i = 0; i < MAX_LAMPS; i++) {
        if (i >= lamp_count) {
            break;
        }
        vec4 ray = rl_ray(lamps[i], pixel);
        vec3 color = lamp_colors[i].rgb * lamp_colors[i].a;
        float lit = rl_diffuse(normal, ray, bands, linear == 0.0, threshold);
        light += color * lit;
        glint += color * sign(lit) * rl_specular(normal, ray, bands);
    }
    frag_color = exposed(light, glint * specular, all_arriving());
}
