"""A file becomes upright RGB frames with an index, a time and a picture type."""
