name: ${.id}  # in folder names and reports
id: ???  # any Gymnasium id; module:Name-v0 imports the module first
kwargs: {}  # for gymnasium.make: +env.kwargs.NAME=VALUE
