name: ddpg  # a deterministic actor and one critic
