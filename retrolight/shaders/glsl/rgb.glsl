uniform sampler2D normals; // NAME_n.png, green up

#include "glsl/sprite.glsl"

vec3 world_normal() {
    vec3 normal = rl_normal(texture(normals, uv).rgb);
    return vec3(turned(normal.xy), normal.z);
}

// The art under some light and the ambient, plus any glint. Alpha is not premultiplied.
vec4 exposed(vec3 light, vec3 glint) {
    vec4 color = texture(art, uv);
    bool glows = texture(indices, uv).g < 0.5;
    vec3 total = rl_shoulder(ambient + light, linear == 0.0);
    return glows ? color : vec4(color.rgb * total + glint, color.a);
}
