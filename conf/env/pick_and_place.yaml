name: pick_and_place  # in folder names and reports
id: FetchPickAndPlace-v4  # for gymnasium.make
knowledge:  # used by recipe=tuned only
  gripper: 0  # where the gripper's position starts in the observation
  vectors: [[14, 20], [20]]  # velocities: the block's (relative, plus the gripper's), the gripper's
  scalars: [[2], [9, 10], [23, 24]]  # the gripper's height, its opening, and how fast that changes
  yaw: 13  # the block's angle about z
  yaw_fold: 4  # a cube looks the same every quarter turn
  spin: 19  # the block's angular velocity about z
  mirrors: [x, y]  # axes that may be reversed; the fingers open along y, so it does not turn
