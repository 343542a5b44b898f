"""What a file says of itself. Nothing here decodes a video or imports torch."""
