name: td3  # DDPG with three guards against overestimation
critics: 2  # the lower of two
target_actor: true  # a slow actor chooses the bootstrapped action
target_noise: 0.2  # which is smoothed
