# hydra/launcher=slurm: one Slurm job for each run. Needs the `slurm` extra.
defaults:
  - submitit_slurm

name: her  # in squeue
cpus_per_task: 2  # the learner and a simulator
mem_gb: 4  # a run with a full buffer takes about 1
timeout_min: 240  # after which the job saves and requeues
signal_delay_s: 60  # Slurm's warning comes this long before the end
max_num_timeout: 100  # how often a job may requeue for lack of time
additional_parameters:
  requeue: true  # also after pre-emption or a node's failure
