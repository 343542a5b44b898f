# Birth-death transport fused with motion and texture cues. `fzip fit` refits the weights.
method: fused
scorer: facebook/dinov2-small@ed25f3a31f01632728cabb09d1542f84ab7b0056
layers: 1
scorer_size: 168
model: HuggingFaceTB/SmolVLM2-256M-Video-Instruct@9cda5c165b28c68a52e9bb542d2b89f0f6963709
grid: 32
calibration: default
context: 0.5
drift: 0.6  # keeps approximate tokens at a mean cosine over 0.95 to exact ones
weights:
  sudden:
    sudden_birth: 2.7
    sudden_residual: 4.4
  unsteady:
    transport: 0.48
    noise: 0.48
    flow_curvature: 1.0
    flow_jerk: 1.5
    new_jerk: 3.6
    stillness: 0.79
  filled:
    transport: 0.68
    noise: 1.5
    flow_jerk: 0.46
    stillness: 0.57
    texture: 1.9
    softness: 3.9
    detail_loss: 13.0
  grainy:
    noise: 0.87
    flow_curvature: 0.67
    graininess: 3.6
