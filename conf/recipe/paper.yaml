# @package _global_
# Plappert et al. 2018, with one worker.
recipe: paper  # in reports
train:
  steps: 2500000  # Push and PickAndPlace take over a million
  warmup_steps: 0  # learning starts with the first episodes
  updates_per_step: 0.4  # 40 after every two episodes
eval:
  every: 10000  # a line every half minute or so
checkpoint:
  every: 50000  # every few minutes
agent:
  inputs: plain  # the observation and the goal
  width: 256  # in three layers
  layer_norm: false  # none in the paper
  smooth_critic: false  # ReLU
  batch_size: 256  # rows
  discount: 0.98  # 1 - 1 / episode length
  learning_rate: 0.001  # for both networks
  settle_updates: null  # and constant
  pessimistic_start: false  # values start near zero
  target_every: 40  # once a cycle
  target_rate: 0.05  # Polyak averaging of 0.95
  actor_every: 1  # with every critic update
  action_penalty: 1.0  # on the mean squared action
  target_actor: true  # as in DDPG
  average_policy: false  # evaluate the trained actor
exploration:
  random_share: 0.3  # beside noise of 0.2
  hold_steps: 1  # new noise on every step
  guide_share: 0.0  # no guide
replay:
  task_goal_share: 0.0  # four hindsight goals to one real goal, and nothing else
  jitter: 0.0  # goals exactly as achieved
  nearby_share: 0.0  # likewise
  moved_share: 0.0  # uniform sampling
  met_weight: 1.0  # likewise
  return_steps: 1  # one-step targets
  success_bonus: 0.0  # the task's own reward alone
