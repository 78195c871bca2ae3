// One rectangle for each light. Row 0 of every texture is the top of the view.

uniform vec2 view;
uniform float lift; // rows that the tallest upright sprite stands above its foot

in vec4 in_window, in_lamp, in_cone, in_shadow, in_color;
in float in_curve;
flat out vec4 window, lamp, cone, shadow, color;
flat out float curve;

void main() {
    window = in_window;
    lamp = in_lamp;
    cone = in_cone;
    shadow = in_shadow;
    color = in_color;
    curve = in_curve;
    bvec2 far = bvec2(gl_VertexID & 1, gl_VertexID >> 1);
    vec2 corner = mix(window.xy - vec2(0, lift), window.zw, far);
    gl_Position = vec4(2 * corner / view - 1, 0, 1);
}
