# Birth-death transport fused with motion and texture cues. `make fit` refits the weights.
method: fused
scorer: facebook/dinov2-small@ed25f3a31f01632728cabb09d1542f84ab7b0056
layers: 2
scorer_size: 224
model: HuggingFaceTB/SmolVLM2-256M-Video-Instruct@9cda5c165b28c68a52e9bb542d2b89f0f6963709
grid: 32
persistence: 0.2
weights:
  transport: 0.4
  sudden_birth: 1.5
  sudden_residual: 1.5
  noise: 1.5
  flow_curvature: 0.4
  flow_jerk: 1.2
  stillness: 1.0
  texture: 0.5
  detail_loss: 8
  detail_change: 0.8
