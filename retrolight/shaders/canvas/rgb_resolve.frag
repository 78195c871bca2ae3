#include "lighting.glsl"
#include "canvas/words.glsl"

uniform usampler2D colors, glows;
uniform sampler2D sums, extras; // diffuse and specular
uniform vec3 ambient;
uniform float specular, bands, gain;
uniform bool even, adding, glowing;

out uint result;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 lamps = texelFetch(sums, pixel, 0).rgb;
    if (glowing) {
        vec4 glow = bytes(texelFetch(glows, pixel, 0).r) / 255;
        vec4 ray = vec4(0, 0, 1, 0.997 * glow.a);
        float taken = rl_diffuse(ray.xyz, ray, bands, even, threshold(pixel));
        vec3 given = glow.bgr * taken * RL_GLOW_ENERGY * gain;
        lamps = adding ? lamps + given : max(lamps, given);
    }
    vec3 light = floor(rl_shoulder(ambient + lamps, even) * 256) / 256;
    vec3 lit = ceil(bytes(texelFetch(colors, pixel, 0).r).bgr * min(light, 256));
    if (specular > 0) lit += floor(texelFetch(extras, pixel, 0).rgb * 255 * specular + 0.5);
    uvec3 rgb = uvec3(min(lit, 255));
    result = 0xFF000000u | rgb.r << 16 | rgb.g << 8 | rgb.b;
}
