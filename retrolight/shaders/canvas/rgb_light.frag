#include "canvas/light.glsl"

uniform float bands;
uniform bool even, glinting;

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

// rl_diffuse, with the ray rounded as the CPU's tables round it, so that a game looks the same with
// and without gpu=True. Otherwise each light moves a band's edge on a few pixels in a thousand.
float diffuse_as_on_cpu(vec3 normal, vec4 ray, float threshold) {
    float strength = min(ray.w, 0.997);
    if (bands <= 0) return rl_diffuse(normal, vec4(ray.xyz, strength), 0.0, even, 0.0);
    if (threshold == 0 && strength > 0) strength = max(strength, 0.99 / (even ? bands * bands : bands));
    vec3 rounded = floor(rl_toward(ray) * strength * 2000 + 0.5);
    float lit = clamp((ceil(dot(normal, rounded) * 16) - 0.01) / 32000, 0.0, 1.0);
    float band = ceil((even ? sqrt(lit) : lit) * bands - threshold) / bands;
    return even ? band * band : band;
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 ray = light_ray(pixel);
    vec3 normal = normal_at(pixel);
    float lit = diffuse_as_on_cpu(normal, ray, threshold(pixel));
    diffuse = color * lit;
    specular = vec4(0);
    if (glinting && lit > 0) specular = color * rl_specular(normal, ray, bands);
}
