// An operation's workloads that meet the conditions on their axes.
{{match}}
WITH node AS workload
WHERE {{within}}
