# @package _global_
train:
  steps: 30000  # 90% comes in the first third; the rest makes it reliable
  round_episodes: 4  # 100 steps
  episode_steps: 25  # more grasps for the same steps
  warmup_steps: 300  # the guide learns to reach meanwhile
  updates_per_step: 2  # steps are dearer than updates
eval:
  every: 1000  # fine enough to show when it is solved
agent:
  discount: 0.9  # a pick and place takes about ten steps
  settle_updates: 30000  # slow down once it is solved
exploration:
  hold_steps: 3  # a random grasp lasts long enough to lift the block
  guide_distance: 0.02  # the block must be between the fingers
  guide_steps: 12000  # by then the policy finds the block by itself
