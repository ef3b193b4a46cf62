# @package _global_
train:
  updates_per_step: 0.5  # discrete tasks are cheap to simulate
agent:
  name: dqn  # double, duelling Q-learning for discrete actions
  width: 128  # one network does all the work
  depth: 2  # hidden layers
  learning_rate: 0.001  # there is no layer norm to steady it
  settle_updates: 60000  # so it slows down later
  target_every: 200  # the target is frozen for this many updates
  target_rate: 1.0  # and then replaced
exploration:
  random_share: 1.0  # epsilon at first
  final_random_share: 0.05  # and in the end
  decay_steps: 10000  # environment steps between the two
  hold_steps: 1  # a new choice on every step
replay:
  return_steps: 3  # values travel further between two moves of the target
