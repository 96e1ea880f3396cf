"""A run's lineage as a file for someone else: a bundle, W3C PROV or a diagram."""
