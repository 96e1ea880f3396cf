"""Each kind of node, declared once, and what each fact puts in the graph."""
