{{counted}}
WITH category, runs WHERE runs > 0
OPTIONAL MATCH (gpu:Gpu {key: category.gpuName})
WITH category { .*, model: {{model}} } AS described, runs
