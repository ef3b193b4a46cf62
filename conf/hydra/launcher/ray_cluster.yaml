# hydra/launcher=ray_cluster: one Ray task for each run. Needs the `ray` extra.
defaults:
  - ray

ray:
  init:
    address: auto  # the running cluster; `local` starts one for this sweep
  remote:
    num_cpus: 1  # for each run
    max_retries: 3  # after a lost node; the run continues from its checkpoint
