# @package _global_
train:
  steps: 250000  # success keeps rising, slowly, for longer
  round_episodes: 4  # 160 steps
  episode_steps: 40  # long enough for the puck to come to rest at a far goal
  warmup_steps: 300  # the guide learns to reach meanwhile
  updates_per_step: 0.5  # more strikes help more than more updates
eval:
  every: 10000  # fine enough to show when it is solved
checkpoint:
  every: 50000  # every minute or two
agent:
  width: 128  # a strike must be precise
  batch_size: 256  # and its value is noisy
  discount: 0.97  # the puck slides for up to thirty steps
  learning_rate: 0.001  # wider layers need a lower one
  settle_updates: 60000  # and there is more to learn
  action_penalty: 0.003  # far goals take the hardest strike
exploration:
  noise: 0.15  # at first
  final_noise: 0.1  # so that late strikes are mostly the policy's own
  random_share: 0.1  # at first
  final_random_share: 0.02  # likewise
  decay_steps: 100000  # environment steps between the two
  guide_steps: 5000  # by then the policy finds the puck by itself
replay:
  hindsight_share: 0.7  # leaves room for the task's goals
  task_goal_share: 0.2  # which lie further than early strikes go
  moved_share: 0.5  # the puck moves in nearly every episode
  return_steps: 3  # no action changes a sliding puck, so there is little bias
