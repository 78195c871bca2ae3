extends SceneTree
## Builds each scene of scenes.json from exported files, and saves its picture beside that.


func _initialize() -> void:
	var order: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://scenes.json"))
	var folder: String = order.folder
	for key: String in order.scenes:
		var view := _build(folder, order.scenes[key])
		root.add_child(view)
		await RenderingServer.frame_post_draw
		await RenderingServer.frame_post_draw
		view.get_texture().get_image().save_png("res://%s.png" % key)
		view.free()

	var frames: SpriteFrames = load(folder + "/frames.tres")
	var seconds := {}
	for animation in frames.get_animation_names():
		var steps := range(frames.get_frame_count(animation))
		var speed := frames.get_animation_speed(animation)
		seconds[animation] = steps.map(func(n): return frames.get_frame_duration(animation, n) / speed)
	FileAccess.open("res://animations.json", FileAccess.WRITE).store_string(JSON.stringify(seconds))
	quit()


func _build(folder: String, scene: Dictionary) -> SubViewport:
	var view := SubViewport.new()
	view.size = Vector2i(80, 80) * int(scene.zoom)
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	view.transparent_bg = true
	view.add_child(load(folder + "/ambient.tscn").instantiate())
	var camera := Camera2D.new()
	camera.zoom = Vector2.ONE * scene.zoom
	camera.position = str_to_var(scene.centre)
	view.add_child(camera)

	var sprite: AnimatedSprite2D = load(folder + "/sprite.tscn").instantiate()
	sprite.autoplay = ""
	sprite.frame = 1
	sprite.position = camera.position
	sprite.material = load(folder + "/%s.tres" % scene.material).duplicate()
	var parent: Node = view
	if scene.parent != null:
		parent = _with(ClassDB.instantiate(scene.parent[0]), scene.parent[1])
		view.add_child(parent)
		if parent is CanvasLayer:
			parent.add_child(load(folder + "/ambient.tscn").instantiate())
	if scene.twin:  # hidden behind the sprite, with the same material, at another z
		view.add_child(_with(sprite.duplicate(), {"z_index": "-9", "frame": "1"}))
	parent.add_child(_with(sprite, scene.sprite))
	if scene.tile != null:
		_tile(sprite, load(folder + "/texture.tres"), scene.tile)
	if scene.wall:
		var wall := LightOccluder2D.new()
		wall.occluder = OccluderPolygon2D.new()
		wall.occluder.polygon = [Vector2(18, 24), Vector2(22, 24), Vector2(22, 30), Vector2(18, 30)]
		view.add_child(wall)
	for values: Dictionary in scene.lights:
		var point: bool = values.has("position")
		var light = load(folder + "/light.tscn").instantiate() if point else DirectionalLight2D.new()
		light.shadow_enabled = scene.wall
		if scene.own_texture:
			light.texture = light.texture.duplicate()
			light.texture.remove_meta(&"radius")
		view.add_child(_with(light, values))
	return view


## Show the same frame as a tile instead.
func _tile(sprite: AnimatedSprite2D, texture: Texture2D, flags: int) -> void:
	var atlas := TileSetAtlasSource.new()
	atlas.texture = texture
	atlas.texture_region_size = Vector2i(32, 64)
	atlas.create_tile(Vector2i(1, 0))
	var layer := TileMapLayer.new()
	layer.tile_set = TileSet.new()
	layer.set_cell(Vector2i.ZERO, layer.tile_set.add_source(atlas), Vector2i(1, 0), flags)
	layer.position = -layer.map_to_local(Vector2i.ZERO)
	layer.use_parent_material = true
	sprite.sprite_frames = null
	sprite.add_child(layer)


func _with(node: Node, values: Dictionary) -> Node:
	for path: String in values:
		node.set_indexed(path, str_to_var(values[path]))
	return node
