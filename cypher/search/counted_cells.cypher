{{match}}
WITH CASE WHEN coalesce(node.gpuSince, node.at) < at THEN node.gpuName END AS gpuName, node.source AS source,
  CASE WHEN coalesce(node.familySince, node.at) < at THEN node.family END AS family, count(*) AS runs
OPTIONAL MATCH (gpu:Gpu {key: gpuName})
WITH [gpu.model, source, family, runs] AS cell
