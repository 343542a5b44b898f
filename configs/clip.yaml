# The paper's method on open_clip's ViT-B/16 with OpenAI's weights.
method: paper
scorer: open_clip:ViT-B-16@openai
model: open_clip:ViT-B-16@openai
