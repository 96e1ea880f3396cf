// The model that the filter's GPU belongs to, whether it gives a full name or the model itself.
OPTIONAL MATCH (named:Gpu {key: $gpu})
WITH coalesce(named.modelKey, $gpu) AS model
