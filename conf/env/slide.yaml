name: slide  # in folder names and reports
id: FetchSlide-v4  # for gymnasium.make
knowledge:  # used by recipe=tuned only
  gripper: 0  # where the gripper's position starts in the observation
  vectors: [[14, 20], [20]]  # velocities: the puck's (relative, plus the gripper's), the gripper's
  scalars: [[2]]  # the gripper's height
  coasts: [14, 20]  # the puck's velocity: it slides on after a strike, and how far is learned
  mirrors: [y]  # axes that may be reversed
  centre: [1.013, 0.749]  # the gripper's start: the arm's reach and the table's edges matter here
