# Laid over the `default` preset when prune or ask samples evenly. Scattered frames show no events.
# These values are frozen, so that even sampling keeps the same tokens in every version.
layers: 2
scorer_size: 224
grid: 32
examiners: []
context: 0
drift: 0.9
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
