# @package _global_
# One setting for every task, told nothing about any. Its values are those of config.yaml.
recipe: general  # in reports
