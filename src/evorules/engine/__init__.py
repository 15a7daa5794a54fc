"""What all systems share: conditions, the population, the update and the operators."""
