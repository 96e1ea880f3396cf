"""NVIDIA's nvbench. A timed state gives one run for each way in which it was measured."""
