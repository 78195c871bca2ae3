// The sum of rl_arriving over the lamps.
vec4 all_arriving() {
    vec3 middle = world_middle();
    vec4 arriving = vec4(0.0);
    for (int i = 0; i < MAX_LAMPS; i++) {
        if (i >= lamp_count) {
            break;
        }
        arriving += rl_arriving(lamps[i], lamp_colors[i], middle);
    }
    return arriving;
}
