#include "canvas/light.glsl"

uniform float bands;
uniform bool glinting;

layout(location = 0) out vec4 diffuse;
layout(location = 1) out vec4 specular;

// The three signed 21-bit digits of a packed normal. A negative digit has borrowed from the one above.
vec3 normal_at(ivec2 pixel) {
    uvec2 packed_normal = texelFetch(normals, pixel, 0).rg;
    int x = int(packed_normal.x << 10) >> 11;
    int y = (int(packed_normal.x >> 11 | packed_normal.y << 21) >> 11) + int(x < 0);
    int z = (int(packed_normal.y) + 1024) >> 11;
    return vec3(x, y, z) / 512;
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 ray = light_ray(pixel);
    vec3 normal = normal_at(pixel);
    float lit = rl_diffuse(normal, ray, bands, threshold(pixel));
    diffuse = color * lit;
    specular = vec4(0);
    if (glinting && lit > 0) specular = color * rl_specular(normal, ray, bands);
}
