// retrolight's lighting arithmetic, in the part of GLSL that WebGL 1, OpenGL 3.3 and Godot share.
//
// Positions are in pixels, y down. Normals and rays have x right, y up and z toward the viewer.
// A ray runs from a pixel to a light. Colours are sRGB from 0 to 1, and are never linearised.
// No parameter here may have the name of a uniform: Godot would read the uniform instead.

#include "constants.py"
const float RL_TAU = 6.28318530718;
const vec3 RL_LUMA = vec3(RL_LUMA_RED, RL_LUMA_GREEN, RL_LUMA_BLUE);

// ---- The light that arrives

// The default falloff, at a fraction of the radius.
float rl_falloff(float t) {
    return t < 1.0 ? pow(1.0 - t, RL_FALLOFF_POWER) : 0.0;
}

// The ray to a light, and its strength in w. A point light is (x, y, height, radius). With a
// negative radius it is directional, and xyz is the ray.
vec4 rl_ray(vec4 lamp, vec2 pixel) {
    if (lamp.w < 0.0) {
        return vec4(lamp.xyz, 1.0);
    }
    vec2 across = vec2(floor(lamp.x) - pixel.x, pixel.y - floor(lamp.y));
    // Squares of whole numbers are exact, so every device ends the light on the same pixel.
    bool reached = dot(across, across) < lamp.w * lamp.w;
    return vec4(across, lamp.z, reached ? rl_falloff(length(across) / lamp.w) : 0.0);
}

// How much of a spot a ray gets. The cone is its aim, the cosine at its edge, and how much more
// the cosine is where it reaches full strength.
float rl_spot(vec4 cone, vec2 across) {
    float cosine = across == vec2(0.0) ? 1.0 : -dot(normalize(across), cone.xy);
    return clamp((cosine - cone.z) / cone.w, 0.0, 1.0);
}

// A dither threshold from 0 to 1: Bayer's matrix for a size of 2, 4 or 8, noise for 64, else 0.
float rl_dither(vec2 pixel, float size) {
    vec2 cell = mod(floor(pixel), max(size, 1.0));
    if (size > 8.0) {
        return fract(52.9829189 * fract(dot(cell, vec2(0.06711056, 0.00583715))));
    }
    float rank = 0.0;
    for (int bit = 0; bit < 3; bit++) {
        vec2 odd = mod(cell, 2.0);
        rank = 4.0 * rank + 2.0 * abs(odd.x - odd.y) + odd.y;
        cell = floor(cell / 2.0);
    }
    return size < 2.0 ? 0.0 : rank / 64.0 + 0.5 / (size * size);
}

// ---- Full colour: out = colour * (ambient + sum of light colour * energy * rl_diffuse)

// A texel of a green-up normal map, in which 128 is exactly 0.
vec3 rl_normal(vec3 texel) {
    return normalize(floor(texel * 255.0 + 0.5) - 128.0);
}

vec3 rl_toward(vec4 ray) {
    return ray.xy == vec2(0.0) ? vec3(0.0, 0.0, 1.0) : normalize(ray.xyz);
}

// Falloff times N.L, rounded up to a whole band. No bands is smooth.
float rl_diffuse(vec3 normal, vec4 ray, float band_count, float threshold) {
    float lit = ray.w * clamp(dot(normal, rl_toward(ray)), 0.0, 1.0);
    return band_count > 0.0 ? ceil(lit * band_count - threshold) / band_count : lit;
}

// Blinn's highlight, to the nearest band.
float rl_specular(vec3 normal, vec4 ray, float band_count) {
    vec3 halfway = normalize(rl_toward(ray) + vec3(0.0, 0.0, 1.0));
    float shine = ray.w * pow(max(dot(normal, halfway), 0.0), RL_SHININESS);
    return band_count > 0.0 ? floor(shine * band_count + 0.5) / band_count : shine;
}

// ---- The palette: sum the lights from four sides, weigh the sums by face, walk the ramps

// The middle of the sector that a direction lies in, as a unit vector.
vec2 rl_sector(vec2 direction, float face_count) {
    float angle = direction == vec2(0.0) ? 0.0 : atan(direction.y, direction.x);
    float sector = RL_TAU / face_count;
    angle = floor(angle / sector + 0.5002) * sector; // ties go anticlockwise
    return vec2(cos(angle), sin(angle));
}

// What a light gives a face that looks right, up, left and down, in whole numbers. A flat pixel
// gets their mean. Its power is its energy times its brightest channel.
vec4 rl_sides(vec4 ray, float power, float face_count) {
    float even = min(floor(ray.w * power * RL_UNIT + 0.5), RL_BRIGHTEST);
    float ground = dot(ray.xy, ray.xy);
    float lean = sqrt(ground / (ground + (ray.z * ray.z + 1e-6)));
    vec2 swing = floor(min(even * lean, RL_FULL - even) * rl_sector(ray.xy, face_count) + 0.5);
    return even + vec4(swing, -swing);
}

// How much a face takes from each side. They add up to 4.
vec4 rl_weights(vec2 lean, float face_count) {
    if (dot(lean, lean) < 0.01) {
        return vec4(1.0);
    }
    vec2 face = rl_sector(lean, face_count);
    float across = floor(4.0 * abs(face.x) / (abs(face.x) + abs(face.y)) + 0.5);
    return vec4(across, 4.0 - across, across, 4.0 - across) * step(0.0, vec4(face, -face));
}

// Weighed sides as a level of light, in bands.
float rl_band(float weighed, float band_count, float threshold) {
    if (band_count <= 0.0) {
        return weighed / (4.0 * RL_UNIT);
    }
    float width = 4.0 * RL_UNIT / band_count;
    // Dither darkens by 0 to 1 band and undoes that by rounding up; without it, round off.
    float dithered = ceil(width - 1e-4) - 1.0 - floor(threshold * width);
    float nudge = threshold > 0.0 ? dithered : width / 2.0;
    return max(floor((weighed + nudge) / width + 1e-4), 0.0) / band_count;
}

// The level that light and ambient make together: 0 is darkest, and 1 the art as drawn.
float rl_level(float lit, float unlit) {
    return unlit + lit * (1.0 - RL_CROWDING * unlit);
}

// Steps down a darker ramp that has `steps` of them. -1 and -2 are steps up the lighter ramp.
float rl_steps(float level, float steps) {
    float down = floor(steps * (1.0 - pow(clamp(level, 1e-9, 1.0), RL_GAMMA)) + 0.499);
    return down - step(RL_FIRST_HIGHLIGHT, level) - step(RL_SECOND_HIGHLIGHT, level);
}

// ---- Coloured light on the palette

// A light's colour in thirds of its brightest channel. Pale, warm light counts as white.
vec3 rl_tint(vec3 color) {
    vec3 c = color / max(max(color.r, color.g), max(color.b, 1e-6));
    bool warm = c.r >= c.g && c.g >= max(c.b, 0.7499) && c.b >= 0.4999;
    return warm ? vec3(3.0) : floor(3.0 * c + 0.5001);
}

// The tint that the lights mix to, from the sum of tint times strength. White is 0, and the rest
// count the thirds that red, green and blue lack, in base 4.
float rl_tint_code(vec3 tints) {
    float top = max(max(tints.r, tints.g), tints.b);
    return dot(floor((top - tints) * 3.0 / max(top, 1.0) + 0.499), vec3(16.0, 4.0, 1.0));
}

// How hard a tint pulls, from 0 to 4. It takes over before it is all of the light.
float rl_pull(float level, float unlit) {
    float share = 1.0 - unlit / max(level, 1e-6);
    return floor(clamp(share * RL_TINT_GAIN, 0.0, 1.0) * RL_TINT_STEPS + 0.5);
}
