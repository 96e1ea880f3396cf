"""Facts, the Merkle tree, checkpoints and signatures. No I/O."""
