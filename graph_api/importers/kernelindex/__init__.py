"""The files that KernelIndex publishes or accepts."""
