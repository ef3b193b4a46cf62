# @package _global_
recipe: brief
train:
  steps: 6000
  stop_at: 0.9
eval:
  every: 1000
