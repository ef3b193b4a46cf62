# @package _global_
defaults:
  - sac

agent:
  name: tqc  # SAC with critics of the return's distribution
  quantiles: 25  # for each critic
  dropped_quantiles: 2  # of them
