name: sled
id: sled:Sled-v0  # imports sled.py from the current folder
kwargs:
  tolerance: 0.1
