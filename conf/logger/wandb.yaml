wandb:
  project: her-robotics  # where runs go
  entity: null  # a team; null: your default
  group: null  # null: runs that differ only in their seed share a group
  tags: []  # added to the task, agent and recipe
  mode: auto  # auto: online if there is a key and the server answers; or offline
