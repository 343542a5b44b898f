# Laid over the `fast` preset when prune or ask samples evenly. Scattered frames show no events.
# These values are frozen, so that even sampling keeps the same tokens in every version.
layers: 1
scorer_size: 140
grid: 20
examiners: []
context: 0
drift: 0.9
weights:
  sudden:
    sudden_birth: 1.6
    sudden_residual: 4.7
  unsteady:
    transport: 0.41
    noise: 0.84
    flow_curvature: 1.0
    flow_jerk: 1.3
    new_jerk: 3.6
    stillness: 0.86
  filled:
    transport: 0.38
    noise: 1.6
    flow_jerk: 0.55
    stillness: 0.49
    texture: 2.3
    softness: 2.8
    detail_loss: 13.0
  grainy:
    noise: 0.73
    flow_curvature: 0.34
    graininess: 2.2
