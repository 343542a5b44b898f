format_version: 1
thresholds:
  region: 2.0
  map: 2.83
  shake: 1.1
  jump: 2.0
  freeze: 8.0
  loop: 2.3
minutes: 0.05
false_alarms: 0
false_alarms_per_minute: 60.0
settings:
  scorer: ed25f3a31f01632728cabb09d1542f84ab7b0056
  method: fused
  layers: '2'
  scorer_size: '224'
  epsilon: '0.1'
  iterations: '20'
  birth_cost: '0.35'
  death_cost: '0.35'
  birth_weight: '0.75'
  grid: '32'
  weights: '{"filled": {"detail_loss": 13.0, "flow_jerk": 0.46, "noise": 1.5, "softness":
    3.9, "stillness": 0.57, "texture": 1.9, "transport": 0.68}, "grainy": {"flow_curvature":
    0.67, "graininess": 3.6, "noise": 0.87}, "sudden": {"sudden_birth": 2.7, "sudden_residual":
    4.4}, "unsteady": {"flow_curvature": 1.0, "flow_jerk": 1.5, "new_jerk": 3.6, "noise":
    0.48, "stillness": 0.79, "transport": 0.48}}'
  persistence: '0.12'
sources:
- name: clean.mp4
  sha256: a4076eb61bf33310c73a20f360ed3ac4d7db221817aef8cca7a83f3cfa5fdfc9
  seconds: 3.0
