"""Files of art: pictures, atlases and Aseprite documents."""
