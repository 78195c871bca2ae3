"""The editor's panels, made with pygame_gui. Nothing outside this folder imports that."""
