"""Trains a policy: `python train_her.py env=push`. The same as `her train`."""

from her.cli import main

if __name__ == "__main__":
    main("train")
