// plan: sorts the runs that the traversal reaches, which have no index in common
{{reach}}
WITH DISTINCT node{{carried}}
WHERE {{conditions}}
