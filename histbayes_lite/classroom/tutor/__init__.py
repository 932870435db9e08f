"""Exercises: their keys, the marking, and the calls that a student makes."""
