MATCH (head:Head {id: 0})
SET head.format = $format
