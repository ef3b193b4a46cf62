"""Shows policies at work. Nothing here imports torch, beside which OSMesa can abort."""
