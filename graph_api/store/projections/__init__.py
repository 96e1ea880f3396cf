"""The nodes and relationships that each fact puts in the graph. Pure, so the write path and the audit share them."""
