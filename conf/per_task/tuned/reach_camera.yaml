# @package _global_
train:
  steps: 10000  # solved well before
  episode_steps: 25  # the gripper arrives in five
  warmup_steps: 200  # enough to fill a batch
  updates_per_step: 0.5  # an update costs as much as ten steps
eval:
  every: 1000  # fine enough to show when it is solved
agent:
  discount: 0.8  # goals are a few steps away
  actor_every: 1  # only the actor trains the encoder
  action_penalty: 0.1  # keeps the first policies from saturating
replay:
  return_steps: 2  # there is no grasp that a random step could spoil
