uniform sampler2D normals; // NAME_n.png, green up

#include "glsl/sprite.glsl"

vec3 world_normal() {
    vec3 normal = rl_normal(texture(normals, uv).rgb);
    return vec3(turned(normal.xy), normal.z);
}

// The art under some light and the ambient, plus any glint. `arriving` is the sum of each lamp's
// rl_arriving. Alpha is not premultiplied.
vec4 exposed(vec3 light, vec3 glint, vec4 arriving) {
    vec4 color = texture(art, uv);
    vec3 cell = texture(indices, uv).rgb;
    bool glows = cell.g < 0.5;
    float row = rl_unshaded(cell);
    if (ramps_size.x > 0.0 && row != floor(cell.r * 255.0 + 0.5)) {
        vec3 unshaded = texture(ramps, vec2(0.5, row + 0.5) / ramps_size).rgb;
        color.rgb = clamp(mix(color.rgb, unshaded, sheet_relight(arriving)), 0.0, 1.0);
    }
    vec3 total = rl_shoulder(ambient + light, linear == 0.0);
    return glows ? color : vec4(color.rgb * total + glint, color.a);
}
