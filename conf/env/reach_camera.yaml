name: reach_camera  # in folder names and reports
id: FetchReach-v4  # for gymnasium.make
camera:  # the actor sees this and the goal; the state is hidden from it
  size: 84  # pixels along each side
  depth: false  # add a picture of depths
  sensors: []  # the entries of the state that it still reads
