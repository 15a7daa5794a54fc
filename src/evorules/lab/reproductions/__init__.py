"""The experiments of the two publications, with a verdict on each of their claims."""
