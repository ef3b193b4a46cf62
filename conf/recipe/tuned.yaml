# @package _global_
# The best known for each task: this file, then per_task/tuned/. A task that declares no
# env.knowledge and has no such file is trained as by recipe=general.
recipe: tuned  # in reports
agent:
  inputs: geometric  # offsets in the task's own frame, where it declares env.knowledge
  mirror: true  # and its mirror images
