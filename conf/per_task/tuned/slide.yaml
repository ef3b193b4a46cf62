# @package _global_
train:
  steps: 250000  # 90% comes in about half of this
  round_episodes: 10  # 160 steps
  strike_steps: 16  # a strike is judged by where the puck will stop, with no need to wait
  warmup_steps: 300  # the guide learns to reach meanwhile
  updates_per_step: 0.5  # more strikes help more than more updates
eval:
  every: 10000  # fine enough to show when it is solved
checkpoint:
  every: 50000  # every minute or two
agent:
  width: 128  # a strike must be precise
  batch_size: 256  # and its value is noisy
  discount: 0.95  # a strike takes about ten steps
  learning_rate: 0.001  # wider layers need a lower one
  settle_updates: 60000  # and there is more to learn
  action_penalty: 0.003  # far goals take the hardest strike
exploration:
  noise: 0.15  # at first
  final_noise: 0.05  # so that late strikes are mostly the policy's own
  random_share: 0.1  # at first
  final_random_share: 0.02  # likewise
  decay_steps: 40000  # environment steps between the two
  guide_steps: 5000  # by then the policy finds the puck by itself
replay:
  hindsight_share: 0.5  # these make lucky strikes look sure, and real goals correct that
  task_goal_share: 0.2  # which lie further than early strikes go
  nearby_share: 0.1  # real goals are near misses already
  moved_share: 0.5  # the puck moves in nearly every episode
  return_steps: 1  # a strike's reward comes at once
