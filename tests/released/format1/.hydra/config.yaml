env:
  name: push
  id: FetchPush-v4
  kwargs: {}
  bits: null
  knowledge:
    gripper: 0
    vectors:
    - - 14
      - 20
    - - 20
    scalars:
    - - 2
    yaw: 13
    yaw_fold: 4
    spin: 19
    mirrors:
    - x
    - y
    turns: true
    centre: null
recipe: tuned
seed: 0
device: auto
train:
  steps: 100
  stop_at: null
  threads: 1
  round_episodes: 2
  episode_steps: 25
  warmup_steps: 0
  updates_per_step: 0.5
  start_from: null
  simulator_timeout: 600.0
eval:
  every: 50
  episodes: 1
  video_every: null
checkpoint:
  every: 10000
agent:
  name: ddpg
  inputs: geometric
  mirror: true
  width: 8
  depth: 2
  layer_norm: true
  smooth_critic: true
  precision: auto
  batch_size: 16
  discount: 0.9
  learning_rate: 0.002
  settle_updates: 20000
  pessimistic_start: true
  target_every: 4
  target_rate: 0.1
  actor_every: 2
  action_penalty: 0.5
  target_actor: false
  target_noise: 0.0
  average_policy: true
  critics: 1
  quantiles: 1
  dropped_quantiles: 0
  temperature: 0.05
exploration:
  noise: 0.2
  final_noise: null
  noise_kind: gaussian
  noise_pull: 0.15
  random_share: 0.2
  final_random_share: null
  decay_steps: 50000
  hold_steps: 1
  guide_share: 0.5
  guide_distance: null
  guide_steps: 2500
  curriculum: null
replay:
  capacity: 1000000
  strategy: future
  hindsight_share: 0.8
  task_goal_share: 0.1
  jitter: 0.13
  nearby_share: 0.2
  return_steps: 2
  moved_share: 0.8
  met_weight: 0.2
  rewarded_share: null
  error_priority: 0.0
demonstrations:
  dataset: null
  share: 0.25
  clone_updates: 3000
  clone_weight: 1.0
  expert: null
  expert_share: 0.8
  expert_steps: 5000
logger:
  wandb: null
  tensorboard: false
search:
  objective: area
  target: 0.9
  seeds: 1
