name: push  # in folder names and reports
id: FetchPush-v4  # for gymnasium.make
knowledge:  # used by recipe=tuned only
  gripper: 0  # where the gripper's position starts in the observation
  vectors: [[14, 20], [20]]  # velocities: the block's (relative, plus the gripper's), the gripper's
  scalars: [[2]]  # the gripper's height
  yaw: 13  # the block's angle about z
  yaw_fold: 4  # a cube looks the same every quarter turn
  spin: 19  # the block's angular velocity about z
  mirrors: [x, y]  # axes that may be reversed
  turns: true  # the closed gripper is nearly round, so the scene may be turned about z
