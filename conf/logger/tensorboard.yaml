tensorboard: true  # event files in the run's tensorboard/ folder
