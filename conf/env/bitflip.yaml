name: bitflip  # in folder names and reports
id: BitFlip-${.bits}  # in logs; this task is built in, not Gymnasium's
bits: 20  # how many bits must match the goal
