# @package _global_
# The run folder, which is always written.
