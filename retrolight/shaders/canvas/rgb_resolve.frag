#include "lighting.glsl"
#include "canvas/words.glsl"

uniform usampler2D colors;
uniform sampler2D sums, extras; // diffuse and specular
uniform vec3 ambient;
uniform float specular;
uniform bool even;

out uint result;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 light = floor(rl_shoulder(ambient + texelFetch(sums, pixel, 0).rgb, even) * 256) / 256;
    vec3 lit = ceil(bytes(texelFetch(colors, pixel, 0).r).bgr * min(light, 256));
    if (specular > 0) lit += floor(texelFetch(extras, pixel, 0).rgb * 255 * specular);
    uvec3 rgb = uvec3(min(lit, 255));
    result = 0xFF000000u | rgb.r << 16 | rgb.g << 8 | rgb.b;
}
