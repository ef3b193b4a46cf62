# Every setting, with the values of `recipe=general`. Later entries of this list override earlier.
defaults:
  - schema
  - _self_
  - env: reach
  - recipe: tuned
  - agent: ddpg
  - optional per_task: ${recipe}/${env}
  - logger: [local]
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none
  - override hydra/help: her

seed: 0  # the same seed and settings give the same weights on one machine
device: auto  # auto, cpu or cuda; auto takes a GPU only for pictures and wide networks

train:
  steps: 100000  # the budget of environment steps; the run ends with the round that reaches it
  stop_at: null  # stop at this success, once 100 further episodes confirm it
  threads: null  # the cores that this run may use; null: its share of the machine
  round_episodes: 2  # episodes played between two stretches of learning
  episode_steps: null  # cut training episodes short; evaluation always plays them whole
  strike_steps: null  # stands in for a null episode_steps, if the run uses env.knowledge.coasts
  patience: null  # also cut them this long after their best reward; 0: never; null: 50 if dense goals
  warmup_steps: 500  # random actions, before any update
  updates_per_step: null  # gradient steps for each environment step; null: 1.5, or 3 with goals
  start_from: null  # a policy whose weights to start from
  simulator_timeout: 600  # seconds that a worker may take for five episodes

eval:
  every: null  # environment steps between them; null: 2000, or as many as one can take
  episodes: 20  # in each evaluation; 0 turns it off
  video_every: null  # environment steps between videos of an evaluation episode

checkpoint:
  every: 10000  # environment steps between checkpoints

agent:
  inputs: relative  # plain; relative adds offsets to the goal; geometric uses env.knowledge
  mirror: false  # train on the mirror images that env.knowledge declares
  width: 64  # units in each hidden layer
  depth: 3  # hidden layers
  layer_norm: true  # in the critic
  smooth_critic: true  # SiLU in the critic, whose slope then guides the actor better; else ReLU
  precision: auto  # auto, fp32 or bf16; auto takes bf16 where it is native and faster
  batch_size: 128  # rows in each update
  discount: null  # null: 1 - 3 / episode length, from 0.9 to 0.99 (0.95 for dense goal rewards)
  learning_rate: 0.002  # of Adam, for the actor and the critics
  settle_updates: 20000  # the learning rate is 1/2 after this many updates, 1/3 after twice...
  pessimistic_start: true  # values of goal tasks start at the lowest possible
  target_every: 4  # updates between moves of the target networks
  target_rate: 0.1  # how far each move takes them towards the trained networks
  actor_every: 2  # critic updates for each actor update
  action_penalty: 0.01  # on the mean squared action (ddpg, td3)
  target_actor: false  # bootstrap with the target actor (ddpg, td3)
  target_noise: 0.0  # added to the bootstrapped action (ddpg, td3)
  average_policy: true  # evaluate and save a running average of the actor, which is steadier
  critics: 1  # how many; the most cautious is believed
  quantiles: 1  # outputs of each critic; above 1, it learns the return's distribution
  dropped_quantiles: 0  # the highest quantiles left out of the target, for each critic
  temperature: 0.05  # the first weight of entropy, which is then learned (sac, tqc)

encoder:  # comes before the networks if the task has pictures, or if the policy remembers
  history: 1  # the latest observations that the policy sees together
  last_action: false  # it also sees the action that led to each
  last_reward: false  # and the reward, which is recomputed for a relabelled goal
  lstm: 0  # units of recurrent memory; 0: none
  sequence: 16  # consecutive steps that the LSTM is trained on; it remembers about this far
  features: 64  # that each picture is reduced to
  shift: 0.025  # training pictures move at random by up to this share of their side
  learning_rate: 0.001  # of Adam, for the convolutions and the LSTM
  privileged_critic: null  # the critic reads the state, not the encoder; null: if any is hidden
  pixel_change: 0.0  # weight of a side task: predict where the picture will change
  reward_prediction: 0.0  # weight of a side task: predict the reward

exploration:
  noise: 0.2  # standard deviation, where actions span -1 to 1
  final_noise: null  # after decay_steps; null: no decay
  noise_kind: gaussian  # or ornstein_uhlenbeck
  noise_pull: 0.15  # how fast ornstein_uhlenbeck noise returns to zero, each step
  random_share: 0.2  # of actions that are uniformly random; epsilon, for dqn
  final_random_share: null  # after decay_steps; null: no decay
  decay_steps: 50000  # environment steps over which both move linearly to their final values
  hold_steps: 2  # steps for which each draw of noise or of a random action is kept
  guide_share: null  # of steps that a learned skill steers to the object; null: 0.5, or 0 if cloned
  guide_distance: null  # the guide lets go this near the object; null: from the task's scale
  guide_steps: 30000  # environment steps after which the guide retires; null: never
  curriculum: null  # bring training goals nearer until this share of episodes succeeds

replay:
  capacity: null  # transitions; null: a million, or as many pictures as fit in 2.2 GB
  strategy: future  # hindsight goals: future, final, episode, random, or none for no relabelling
  hindsight_share: 0.8  # of rows that get a hindsight goal
  task_goal_share: 0.1  # of rows that get the task's goal of another episode
  jitter: null  # noise on hindsight goals, as a share of the goals' spread; null: 0.13, or 0 if dense
  nearby_share: 0.2  # of hindsight goals that are scattered much further, to teach near misses
  return_steps: null  # rewards summed before bootstrapping; null: 2, or 1.5 with sparse goals
  success_bonus: null  # added where a goal ends an episode; null: 0, or from a dense reward's scale
  moved_share: 0.8  # of rows drawn only from episodes in which the achieved goal moved
  met_weight: 0.2  # how much a row counts if its goal was met before the step
  rewarded_share: null  # make this share of each batch rewarded rows
  error_priority: 0.0  # draw rows in proportion to their TD error to this power

demonstrations:
  dataset: null  # a folder that `her collect` wrote, or any local Minari dataset
  share: 0.25  # of each batch
  clone_updates: 3000  # the actor only copies them for this long, before the first step
  clone_weight: 10.0  # later it copies those that the critic prefers to its own actions
  expert: null  # a policy, or module:function, that takes over on some steps of training
  expert_share: 0.8  # of steps, at first
  expert_steps: 5000  # environment steps over which that falls linearly to none
  advice_weight: 0.0  # the actor also copies what the expert would do in each replayed step

logger:
  wandb: null  # logger=wandb fills this in
  tensorboard: false  # logger=tensorboard turns it on

search:
  objective: area  # what a job returns to a sweeper, which maximises it: area or steps
  target: 0.9  # the success that `steps` waits for
  seeds: 1  # a job trains this many seeds, from `seed` up, and returns their mean

hydra:
  # The run writes .hydra/ itself, once it is sure that the folder is free.
  output_subdir: null
  callbacks:
    sweep:
      _target_: her.sweep.SweepCallback
  run:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S}_${slug:${env.name}}_${agent.name}_seed${seed}_${unique:}
  sweep:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S}_sweep_${unique:}
    subdir: ${hydra.job.num}_${slug:${env.name}}_${agent.name}_seed${seed}
