"""Distillation: from a pool of rules to the few that best add up to the target."""
