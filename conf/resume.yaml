# How `her resume` spreads a sweep's unfinished jobs.
defaults:
  - _self_
  - override hydra/launcher: joblib
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

job: 0  # which of the unfinished runs

hydra:
  output_subdir: null
  callbacks:
    sweep:
      _target_: her.sweep.SweepCallback
  sweep:
    dir: ${oc.env:HER_RESUMED}/.resume/${unique:}
    subdir: .
