# @package _global_
train:
  steps: 200000  # enough for 50 bits
  updates_per_step: 0.25  # steps cost next to nothing
eval:
  every: 5000  # fine enough to show when it is solved
agent:
  target_every: 50  # values must travel over many flips
exploration:
  final_random_share: 0.5  # a greedy agent flips one bit to and fro, which teaches nothing
replay:
  return_steps: 1  # half of all actions are random
