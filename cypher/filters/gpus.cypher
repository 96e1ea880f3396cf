// plan: scans the GPUs, of which there are few
COLLECT { MATCH (gpu:Gpu) WHERE {{condition}} RETURN {{returned}} }
