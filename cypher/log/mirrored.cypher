// How far a mirror's head may rise.
MATCH (head:Head {id: 0})
SET head.mirrored = $size
