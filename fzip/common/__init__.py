"""Small things that every stage uses: text, progress, scratch space, boxes and documents."""
