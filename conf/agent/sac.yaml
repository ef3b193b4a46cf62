# @package _global_
agent:
  name: sac  # a stochastic actor, rewarded for its entropy
  critics: 2  # the lower of two
exploration:
  noise: 0.0  # the actor brings its own
