name: ${.id}  # in folder names and reports
id: ???  # any Gymnasium id; module:Name-v0 imports the module first
kwargs: {}  # for gymnasium.make: +env.kwargs.NAME=VALUE
pictures: true  # arrays of 16 by 16 or more, with up to 4 channels, are pictures; else plain values
hidden: []  # entries of the observation that only the critic may read
shows_goal: null  # whether the pictures show the goal, which rules out relabelling; null: find out
