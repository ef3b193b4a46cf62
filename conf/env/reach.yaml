name: reach  # in folder names and reports
id: FetchReach-v4  # for gymnasium.make
knowledge:  # used by recipe=tuned only
  gripper: 0  # where the gripper's position starts in the observation
  vectors: [[5]]  # the gripper's velocity
  mirrors: [x, y]  # axes that may be reversed
