"""The stability, speed and noise of XCS's update."""
