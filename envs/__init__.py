"""What a task is. No torch, no Hydra."""
