"""What a game's Lua code may do, found without running it."""
