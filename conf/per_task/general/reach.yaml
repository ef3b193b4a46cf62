# @package _global_
train:
  steps: 4000  # Reach needs no more
eval:
  every: 500  # fine enough to show when it is solved
