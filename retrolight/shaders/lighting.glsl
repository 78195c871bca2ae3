// retrolight's lighting arithmetic, in the part of GLSL that WebGL 1, OpenGL 3.3 and Godot share.
//
// Positions are in pixels, y down. Normals and rays have x right, y up and z toward the viewer.
// A ray runs from a pixel to a light. Colours are sRGB from 0 to 1, and are never linearised.
// No parameter here may have the name of a uniform: Godot would read the uniform instead.

#include "constants.py"
const float RL_TAU = 6.28318530718;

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

// With even banding, light above 1 rises ever more slowly, and never reaches 2.
vec3 rl_shoulder(vec3 total, bool even) {
    return even ? min(total, 2.0 - 1.0 / max(total, 1.0)) : total;
}

// The palette index of a pixel without its painted light, from a texel of the index texture. How
// far green is below 255, and the top bit of blue, say how many places on it is.
float rl_unshaded(vec3 cell) {
    float onward = 2.0 * floor(255.5 - cell.g * 255.0) + step(0.5, cell.b);
    return mod(floor(cell.r * 255.0 + 0.5) + (cell.g > 0.5 ? onward : 0.0), 256.0);
}

float rl_largest(vec3 color) {
    return max(max(color.r, color.g), color.b);
}

// ---- Full colour: colour * rl_shoulder(ambient + sum of light colour * energy * rl_diffuse)

// A texel of a green-up normal map, in which 128 is exactly 0.
vec3 rl_normal(vec3 texel) {
    return normalize(floor(texel * 255.0 + 0.5) - 128.0);
}

vec3 rl_toward(vec4 ray) {
    return ray.xy == vec2(0.0) ? vec3(0.0, 0.0, 1.0) : normalize(ray.xyz);
}

// Falloff times N.L, rounded up to a whole band. No bands is smooth. The eye is more sensitive in
// the dark, so even bands are equal steps of the square root.
float rl_diffuse(vec3 normal, vec4 ray, float band_count, bool even, float threshold) {
    float lit = ray.w * clamp(dot(normal, rl_toward(ray)), 0.0, 1.0);
    if (band_count <= 0.0) {
        return lit;
    }
    float banded = ceil((even ? sqrt(lit) : lit) * band_count - threshold) / band_count;
    return even ? banded * banded : banded;
}

// Blinn's highlight, to the nearest band.
float rl_specular(vec3 normal, vec4 ray, float band_count) {
    vec3 halfway = normalize(rl_toward(ray) + vec3(0.0, 0.0, 1.0));
    float shine = ray.w * pow(max(dot(normal, halfway), 0.0), RL_SHININESS);
    return band_count > 0.0 ? floor(shine * band_count + 0.5) / band_count : shine;
}

// ---- Relighting: the light that was painted into the art gives way where the lamps disagree

// The painted texture is two pictures side by side, and these take the same texel of each.

// The offset, y down, from the texel to the point at which its sprite meets the lamps; and the
// sprite's radius. Red and green are a signed number of half pixels.
vec3 rl_middle(vec3 left, vec3 right) {
    vec2 high = floor(vec2(left.r, right.r) * 255.0 + 0.5);
    vec2 low = floor(vec2(left.g, right.g) * 255.0 + 0.5);
    vec2 halves = 256.0 * (high - 256.0 * step(128.0, high)) + low;
    return vec3(halves / 2.0, floor(left.b * 255.0 + 0.5));
}

// The direction on the sheet that the painted light comes from. It is shorter if that is uncertain.
vec2 rl_painted(vec3 right) {
    float code = floor(right.b * 255.0 + 0.5);
    float angle = code * RL_TAU / RL_PAINTED_DIRECTIONS;
    float certainty = floor((code + 0.5) / RL_PAINTED_DIRECTIONS) / RL_PAINTED_CERTAIN;
    return certainty * vec2(cos(angle), sin(angle));
}

// One lamp's part of the sum that rl_relight takes. `middle` is rl_middle in the world. The lamp
// counts with its strength at the sprite's nearer side.
vec4 rl_arriving(vec4 lamp, vec4 color, vec3 middle) {
    vec4 ray = rl_ray(lamp, middle.xy);
    float strength = lamp.w < 0.0 ? 1.0 : rl_falloff(max(length(ray.xy) - middle.z, 0.0) / lamp.w);
    return strength * color.a * rl_largest(color.rgb) * vec4(rl_toward(ray), 1.0);
}

// How far the painted light gives way: 0 is as drawn, and 1 unshaded. `way` is rl_painted in the world.
float rl_relight(vec2 way, vec4 arriving, vec3 unlit) {
    vec3 aim = vec3(way * cos(RL_RELIGHT_ELEVATION), length(way) * sin(RL_RELIGHT_ELEVATION));
    float agreement = dot(arriving.xyz, aim) / max(arriving.w, 1e-9);
    float agrees = RL_RELIGHT_AGREES - RL_RELIGHT_OPPOSES * (1.0 - length(way));
    vec3 parts = vec3(
        (agrees - agreement) / (RL_RELIGHT_AGREES - RL_RELIGHT_OPPOSES),
        arriving.w / RL_RELIGHT_LIGHT,
        (1.0 - dot(unlit, vec3(1.0 / 3.0))) / (1.0 - RL_RELIGHT_AMBIENT)
    );
    parts = clamp(parts, vec3(0.0), vec3(RL_RELIGHT_MOST, 1.0, 1.0));
    return floor(RL_RELIGHT_STEPS * parts.x * parts.y * parts.z + 0.5) / RL_RELIGHT_STEPS;
}

// The share at which a face changes colour on a palette: first those that look up.
float rl_turn(vec2 lean) {
    vec2 face = step(0.1, length(lean)) * lean / max(length(lean), 0.1);
    return RL_RELIGHT_TURN - RL_RELIGHT_TURN_UP * face.y - RL_RELIGHT_TURN_SIDE * face.x * face.x;
}

// ---- The palette: sum the lights from four sides, weigh the sums by face, look up a shade

// The middle of the sector that a direction lies in, as a unit vector.
vec2 rl_sector(vec2 direction, float face_count) {
    float angle = direction == vec2(0.0) ? 0.0 : atan(direction.y, direction.x);
    float sector = RL_TAU / face_count;
    angle = floor(angle / sector + 0.5002) * sector; // ties go anticlockwise
    return vec2(cos(angle), sin(angle));
}

// What a light gives a face that looks right, up, left and down, to a quarter of a unit: a mean
// that depends on its height, and a swing that depends on its direction. Its power is its energy
// times its brightest channel. Round the sum of all the lights down before weighing it.
vec4 rl_sides(vec4 ray, float power, float face_count) {
    vec3 way = rl_toward(ray);
    float lean = length(way.xy);
    float height = way.z + RL_GRAZING * max(lean - way.z, 0.0);
    float exact = RL_UNIT / RL_FLAT_GAIN * power * ray.w * height;
    float mean = min(floor(4.0 * (exact + min(exact * 0.25, 0.5))) * 0.25, RL_BRIGHTEST);
    float whole = floor(mean);
    float most = min(RL_DEEPEST * whole, RL_FULL - whole);
    vec2 swing = RL_RELIEF * whole * lean / height * rl_sector(ray.xy, face_count);
    swing = floor(clamp(swing, -most, most) + 0.5);
    return mean + vec4(swing, -swing);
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

// The number of bands on the palette, where smooth light is only many bands.
float rl_palette_bands(float band_count) {
    return band_count > 0.0 ? min(band_count, RL_MOST_BANDS) : RL_MOST_BANDS;
}

// A strength of light as a number of bands, not yet rounded.
float rl_band_position(float strength, float band_count, bool even) {
    float share = min(strength / RL_TOP_BAND, 1.0);
    return max(rl_palette_bands(band_count) * (even ? sqrt(share) : share) - 0.001, 0.0);
}

// The strength of the light in a band.
float rl_band_strength(float band, float band_count, bool even) {
    float share = band / rl_palette_bands(band_count);
    return RL_TOP_BAND * (even ? share * share : share);
}

// The banded strength of a group of lights on a pixel, from its weights and its weighed sides.
float rl_group(float weighed, vec4 weights, float band_count, bool even, float threshold) {
    float strength = weighed / (4.0 * RL_UNIT) * (weights == vec4(1.0) ? RL_FLAT_GAIN : 1.0);
    float position = rl_band_position(strength, band_count, even);
    return rl_band_strength(ceil(position - threshold), band_count, even);
}

// The band that the sum of some groups is rounded to.
float rl_band(vec3 groups, float band_count, bool even, float threshold) {
    float position = rl_band_position(rl_largest(groups), band_count, even);
    return ceil(position - (threshold > 0.0 ? threshold : 0.5));
}

// A light's colour without its strength, rounded to ninths.
vec3 rl_tint(vec3 color) {
    return floor(RL_TINT_STEPS * color / max(rl_largest(color), 1e-9) + 0.4995) / RL_TINT_STEPS;
}
