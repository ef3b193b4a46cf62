"""Measures learning and speed, beside Stable-Baselines3."""
