# @package _global_
train:
  steps: 24000  # 90% comes in the first third; the rest makes it reliable
  round_episodes: 4  # 100 steps
  episode_steps: 25  # more grasps for the same steps
  warmup_steps: 300  # the guide learns to reach meanwhile
  updates_per_step: 3  # steps are dearer than updates
eval:
  every: 1000  # fine enough to show when it is solved
agent:
  batch_size: 256  # steadier than 128, for a third more time
  discount: 0.9  # a pick and place takes about ten steps
  settle_updates: 15000  # slow down once it is solved
  action_penalty: 0.1  # a gentle approach is a precise one
exploration:
  guide_distance: 0.02  # the block must be between the fingers
  guide_steps: 6000  # by then the policy finds the block by itself
replay:
  nearby_share: 0.0  # goals under the table teach nothing
  return_steps: 1  # a random step in between would drop the block
