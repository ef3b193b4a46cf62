# @package _global_
train:
  steps: 30000  # 80% comes in the first third; the rest makes it reliable
  episode_steps: 25  # more first contacts for the same steps
  warmup_steps: 200  # enough to fill a batch
  updates_per_step: 0.25  # an update costs as much as ten steps
eval:
  every: 5000  # fine enough to show when it is solved
agent:
  width: 128  # it must work out the offsets that a state policy is given
  discount: 0.9  # a push takes about ten steps
  learning_rate: 0.001  # wider layers need a lower one
  actor_every: 1  # only the actor trains the encoder
exploration:
  guide_share: 0.0  # the expert finds the block
demonstrations:
  expert: pretrained:push  # it reads the state that the camera policy cannot
  expert_steps: 20000  # after which it only advises
  advice_weight: 10.0  # outweighs the critic
replay:
  return_steps: 2  # there is no grasp that a random step could spoil
