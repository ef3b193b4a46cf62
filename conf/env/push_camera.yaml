name: push_camera  # in folder names and reports
id: FetchPush-v4  # for gymnasium.make
camera:  # the actor sees this and the goal; the state is hidden from it
  size: 84  # pixels along each side
  depth: false  # add a picture of depths
  sensors: [0, 1, 2, 20, 21, 22]  # it still reads the position and velocity of its own gripper
