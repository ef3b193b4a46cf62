# @package _global_
train:
  steps: 500  # solved well before
  round_episodes: 1  # learn from each episode at once
  episode_steps: 25  # the gripper arrives in five
  warmup_steps: 0  # the untrained policy's noise is exploration enough
  updates_per_step: 4  # steps are dearer than updates
eval:
  every: 100  # fine enough to show when it is solved
agent:
  depth: 2  # a nearly linear task
  action_penalty: 0.1  # keeps the first policies from saturating
  discount: 0.8  # goals are a few steps away
exploration:
  random_share: 0.5  # cover all directions early
  guide_share: 0.0  # there is no object
replay:
  return_steps: 1  # half of all actions are random
