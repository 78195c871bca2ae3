@tool
extends Node
## Tells its parent's retrolight material about the scene's lights and CanvasModulate.
##
## Add it under any node that has one of the materials. It finds the lights by itself. Nodes that
## share a material need only one between them, unless different lights reach them.

const MAX_LAMPS := 32
const GROUP := &"retrolight_lights"

static var _fed_on := -1
static var _fed := {}

var _sent := []
var _copy: ShaderMaterial


func _enter_tree() -> void:
	var tree := get_tree()
	if not tree.has_meta(GROUP):
		tree.set_meta(GROUP, true)
		tree.node_added.connect(_enlist)
		for node in tree.root.find_children("*", "Node2D", true, false):
			_enlist(node)
	# After every script has moved its lights, and whether or not the game is paused.
	RenderingServer.frame_pre_draw.connect(_feed)


func _exit_tree() -> void:
	RenderingServer.frame_pre_draw.disconnect(_feed)
	_drop_copy(get_parent() as CanvasItem)


static func _enlist(node: Node) -> void:
	if node is Light2D or node is CanvasModulate:
		node.add_to_group(GROUP)


func _feed() -> void:
	var item := get_parent() as CanvasItem
	if item == null or not item.material is ShaderMaterial or not item.is_visible_in_tree():
		_sent = []
		_drop_copy(item)
		return
	if _fed_on != Engine.get_frames_drawn():
		_fed_on = Engine.get_frames_drawn()
		_fed.clear()
	var z := _absolute_z(item)
	var scene := [item.get_canvas(), item.light_mask, z]
	if not _fed.has(scene):
		_fed[scene] = _gather(item, z)
	var values: Dictionary = _fed[scene]
	var material := item.material.get_rid()
	if not _fed.has(material):
		_fed[material] = values
		_drop_copy(item)
	elif is_same(_fed[material], values) or _fed[material] == values:
		_sent = []
		_drop_copy(item)
		return
	else:
		material = _use_copy(item, values)
	# Through the server, so that the editor does not save them; and only changes, so that it rests.
	if _sent != [material, values]:
		_sent = [material, values]
		for uniform: StringName in values:
			RenderingServer.material_set_param(material, uniform, values[uniform])


## Draw with a copy of the material, because other lights reach another node that shares it.
func _use_copy(item: CanvasItem, values: Dictionary) -> RID:
	var shared := item.material as ShaderMaterial
	if _copy == null or _copy.shader != shared.shader:
		_copy = shared.duplicate()
	RenderingServer.canvas_item_set_material(item.get_canvas_item(), _copy.get_rid())
	for uniform: Dictionary in shared.shader.get_shader_uniform_list():
		var key := StringName(uniform.name)
		var value: Variant = shared.get_shader_parameter(key)
		if not values.has(key) and not is_same(value, _copy.get_shader_parameter(key)):
			_copy.set_shader_parameter(key, value)
	return _copy.get_rid()


func _drop_copy(item: CanvasItem) -> void:
	if _copy != null:
		_copy = null
		var shared := item.material.get_rid() if item.material else RID()
		RenderingServer.canvas_item_set_material(item.get_canvas_item(), shared)


## The shader's uniforms for the lights that reach an item.
static func _gather(item: CanvasItem, z: int) -> Dictionary:
	var view := item.get_canvas_transform().affine_inverse() * item.get_viewport_rect()
	var ambient := Color.WHITE
	var found := []
	for node: Node2D in item.get_tree().get_nodes_in_group(GROUP):
		if not node.is_visible_in_tree():
			continue
		if node is CanvasModulate:
			if node.get_canvas() == item.get_canvas():
				ambient = node.color
		elif _shines_on(node, item, z):
			var lamp := _lamp(node, item)
			var place := Vector2(lamp.x, lamp.y)
			if lamp.w < 0:
				found.append([0.0, lamp, node])
			elif view.grow(lamp.w).has_point(place) or Engine.is_editor_hint():
				found.append([place.distance_to(view.get_center()), lamp, node])
	found.sort_custom(func(a: Array, b: Array) -> bool: return a[0] < b[0])
	found = found.slice(0, MAX_LAMPS)
	var adding := found.filter(func(entry: Array) -> bool: return not _subtracts(entry[2]))
	var subtracting := found.filter(func(entry: Array) -> bool: return _subtracts(entry[2]))

	var lamps := PackedFloat32Array()
	var colors := PackedFloat32Array()
	var nodes := PackedFloat32Array()
	var all_add := subtracting.is_empty()
	for entry: Array in adding + subtracting:
		var lamp: Vector4 = entry[1]
		var light: Light2D = entry[2]
		var color := light.color
		var moved := Vector2(lamp.x, lamp.y) - light.global_position
		var ours: bool = lamp.w > 0 and light.texture.has_meta(&"radius")
		lamps.append_array([lamp.x, lamp.y, lamp.z, lamp.w])
		colors.append_array([color.r, color.g, color.b, color.a * absf(light.energy)])
		nodes.append_array([moved.x, moved.y, float(ours), light.blend_mode])
		all_add = all_add and light.blend_mode != Light2D.BLEND_MODE_MIX
	return {
		&"lamps": lamps,
		&"lamp_colors": colors,
		&"lamp_nodes": nodes,
		&"lamp_count": adding.size(),
		&"subtract_count": subtracting.size(),
		&"all_add": all_add,
		&"ambient": Vector3(ambient.r, ambient.g, ambient.b),
	}


## Godot's own rules. A light reaches every canvas of its viewport that is in its layer range, and
## a directional light takes no notice of the z range or the cull mask.
static func _shines_on(light: Light2D, item: CanvasItem, z: int) -> bool:
	if not light.enabled or (light.editor_only and not Engine.is_editor_hint()):
		return false
	if light.get_canvas() != item.get_canvas() and light.get_viewport() != item.get_viewport():
		return false
	var layer_node := item.get_canvas_layer_node()
	var layer := layer_node.layer if layer_node else 0
	if layer < light.range_layer_min or layer > light.range_layer_max:
		return false
	if light is DirectionalLight2D:
		return true
	if z < light.range_z_min or z > light.range_z_max:
		return false
	return light.texture != null and light.range_item_cull_mask & item.light_mask != 0


static func _subtracts(light: Light2D) -> bool:
	return (light.blend_mode == Light2D.BLEND_MODE_SUB) != (light.energy < 0)


static func _absolute_z(item: CanvasItem) -> int:
	var parent := item.get_parent() as CanvasItem
	var relative := item.z_as_relative and not item.top_level and parent != null
	return item.z_index + (_absolute_z(parent) if relative else 0)


## (x, y, height, radius) on the item's canvas; for a directional light, the way to it and then -1.
static func _lamp(light: Light2D, item: CanvasItem) -> Vector4:
	var placed := light.global_transform
	if light.get_canvas() != item.get_canvas():
		placed = item.get_canvas_transform().affine_inverse() * light.get_canvas_transform() * placed
	if light is DirectionalLight2D:
		var down := placed.y.normalized()
		var toward := Vector3(-down.x, down.y, 0).lerp(Vector3.BACK, light.height).normalized()
		return Vector4(toward.x, toward.y, toward.z, -1)
	var texture: Texture2D = light.texture
	var radius: float = texture.get_meta(&"radius", texture.get_width() / 2.0)
	var centre: Vector2 = placed * light.offset
	return Vector4(centre.x, centre.y, light.height, radius * light.texture_scale * placed.x.length())
