"""Files of 3D models: glTF, OBJ, PLY and STL."""
