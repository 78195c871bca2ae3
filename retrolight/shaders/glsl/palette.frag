// Several lights that move each pixel along its ramps: retrolight's palette path.

#include "glsl/lamps.glsl"
uniform sampler2D faces;   // NAME_faces.png, the normal sprite
uniform float sectors;     // how many faces it has

#include "glsl/sprite.glsl"

#include "glsl/arriving.glsl"

#include "shades.glsl"

#include "palette.glsl"

void main() {
    vec2 lean = turned(rl_normal(texture(faces, uv).rgb).xy);
    float relight = sheet_relight(all_arriving());
    vec3 shade = rl_palette(world_pixel(), texture(indices, uv).rgb, lean, relight, 1.0);
    frag_color = vec4(shade, step(0.5, texture(art, uv).a)); // a blend would leave the palette
}
