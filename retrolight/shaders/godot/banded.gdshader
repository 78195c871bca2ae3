// Banded light in full colour, from Godot's own 2D lights: retrolight's RGB path.
shader_type canvas_item;

#include "godot/sprite.gdshaderinc"
varying flat vec4 to_screen;
varying flat vec2 screen_origin;
varying vec2 lit_pixel;
varying vec3 lit_normal;
varying float takes_light;
varying vec3 shoulder;
varying vec3 modulation;

uniform float specular : hint_range(0.0, 4.0) = 0.0;

void vertex() {
    world = (MODEL_MATRIX * vec4(VERTEX, 0.0, 1.0)).xy;
    modulation = COLOR.rgb;
    to_screen = vec4(CANVAS_MATRIX[0].xy, CANVAS_MATRIX[1].xy);
    screen_origin = CANVAS_MATRIX[3].xy;
}

// Godot adds the lights one by one, so the shoulder cannot be put on their sum afterwards. This is
// the share of each light that the shoulder leaves, worked out from all the lamps, without shadows.
vec3 share_under_shoulder(vec2 pixel, vec3 normal) {
    vec3 added = vec3(1e-6);
    for (int i = 0; i < lamp_count; i++) {
        float lit = rl_diffuse(normal, rl_ray(lamps[i], pixel), bands, true, rl_dither(pixel, dither));
        added += lamp_colors[i].rgb * lamp_colors[i].a * lit;
    }
    vec3 lost = ambient + added - rl_shoulder(ambient + added, true);
    return clamp(1.0 - lost / added, 0.0, 1.0);
}

void fragment() {
    vec2 texel = UV / TEXTURE_PIXEL_SIZE;
    mat2 axes = texel_axes(texel, world);
    vec2 pixel = world_pixel(texel, world, axes);
    vec3 normal = rl_normal(texture(NORMAL_TEXTURE, UV).rgb);
    lit_pixel = pixel;
    lit_normal = vec3(turned(normal.xy, axes), normal.z);
    shoulder = linear == 0.0 ? share_under_shoulder(pixel, lit_normal) : vec3(1.0);
    SHADOW_VERTEX = mat2(to_screen.xy, to_screen.zw) * (pixel + 0.5) + screen_origin;
    vec3 cell = texture(SPECULAR_SHININESS_TEXTURE, UV).rgb;
    float row = rl_unshaded(cell);
    if (row != round(cell.r * 255.0)) {
        vec4 unshaded = texture(ramps, vec2(0.5, row + 0.5) / vec2(textureSize(ramps, 0)));
        float share = scene_relight(texel, 1.0 / TEXTURE_PIXEL_SIZE, pixel, axes);
        vec3 relit = mix(COLOR.rgb, unshaded.rgb * modulation, unshaded.a * share);
        COLOR.rgb = clamp(relit, vec3(0.0), modulation);
    }
    bool glows = cell.g < 0.5;
    takes_light = glows ? 0.0 : 1.0;
    if (glows) {
        COLOR.rgb /= max(ambient, 1e-4); // Godot multiplies by the CanvasModulate next
    }
}

// Godot reads a light's texture between our pixels, and to 8 bits, and does not say how wide it
// is. So find the light among the lamps, and work out its ray and falloff from the lamp. A light
// with a texture of your own, or one that is not listed, keeps the strength of its texture.
vec4 lamp_ray(vec3 place, vec4 color, vec2 pixel, float sampled) {
    vec4 textured = vec4(rl_ray(vec4(place, 1.0), pixel).xyz, sampled);
    vec4 best = textured;
    float least = 0.5;
    for (int i = 0; i < lamp_count + subtract_count; i++) {
        vec4 lamp = lamps[i];
        vec3 moved = place + vec3(lamp_nodes[i].xy, 0.0);
        float gap = distance(lamp.xyz, moved) / lamp.w + distance(lamp_colors[i], color);
        if (lamp.w > 0.0 && gap < least) {
            vec4 exact = lamp_nodes[i].z > 0.0 ? rl_ray(vec4(moved, lamp.w), pixel) : textured;
            gap += 0.01 * abs(exact.w - sampled); // for lights that differ only in radius
            best = gap < least ? exact : best;
            least = min(gap, least);
        }
    }
    return best;
}

void light() {
    mat2 to_world = inverse(mat2(to_screen.xy, to_screen.zw));
    float zoom = (length(to_screen.xy) + length(to_screen.zw)) / 2.0;
    vec4 ray;
    if (LIGHT_IS_DIRECTIONAL) {
        vec2 across = to_world * LIGHT_DIRECTION.xy * zoom;
        ray = vec4(across.x, -across.y, LIGHT_DIRECTION.z, 1.0);
    } else {
        vec2 ground = to_world * (LIGHT_POSITION.xy - screen_origin) + 0.01; // 3.9999 is pixel 4
        vec3 place = vec3(ground, LIGHT_POSITION.z / zoom);
        ray = lamp_ray(place, vec4(LIGHT_COLOR.rgb, abs(LIGHT_ENERGY)), lit_pixel, LIGHT_COLOR.a);
    }
    float lit = rl_diffuse(lit_normal, ray, bands, linear == 0.0, rl_dither(lit_pixel, dither));
    float glint = specular * sign(lit) * rl_specular(lit_normal, ray, bands);
    // Godot multiplies by alpha, and a Mix light replaces that share of the light that was there.
    vec3 full = LIGHT_COLOR.rgb * LIGHT_ENERGY * (COLOR.rgb * shoulder + glint / max(lit, 1e-4));
    LIGHT = vec4(full, lit * takes_light);
}
