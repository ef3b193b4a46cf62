# @package _global_
train:
  steps: 10000  # 90% comes in the first third; the rest makes it reliable
  episode_steps: 25  # more first contacts for the same steps
  warmup_steps: 300  # the guide learns to reach meanwhile
  updates_per_step: 3  # steps are dearer than updates
eval:
  every: 500  # fine enough to show when it is solved
agent:
  batch_size: 256  # steadier than 128, for a third more time
  discount: 0.96  # any lower, and a quick push is worth the risk of losing the block
  action_penalty: 0.5  # a hard push topples the block
exploration:
  hold_steps: 1  # new noise on every step
  guide_steps: 2500  # by then the policy finds the block by itself
replay:
  hindsight_share: 0.4  # these make a lucky flick look sure, and real goals correct that
  task_goal_share: 0.4  # so the policy less often loses the block over the edge
  nearby_share: 0.1  # real goals are near misses already
  return_steps: 2  # there is no grasp that a random step could spoil
