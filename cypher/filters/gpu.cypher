// Whether `gpu` is one that the name `wanted` means. Unknown hardware goes by its model or its whole name.
(gpu.at < at AND (gpu.key = wanted.name OR (gpu.modelKey = wanted.model AND all(word IN wanted.words WHERE word IN gpu.traits))))
