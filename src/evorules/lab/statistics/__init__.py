"""Comparing several models over several data sets, as Demšar (2006) recommends."""
