# @package _global_
# hydra/sweeper=search: Optuna looks for better settings. Needs the `search` extra.
defaults:
  - optuna@hydra.sweeper

hydra:
  sweeper:
    direction: maximize  # search.objective
    n_trials: 30  # settings to try
    n_jobs: 2  # at once, under a parallel launcher
    params:
      agent.learning_rate: tag(log, interval(0.0003, 0.003))
      agent.discount: interval(0.85, 0.98)
      agent.batch_size: choice(128, 256)
      exploration.noise: interval(0.05, 0.4)
      replay.met_weight: tag(log, interval(0.05, 1.0))
      search.seeds: 3
