// Whose log this is. `restoring` is the root hash that an unfinished restore is heading for.
MATCH (head:Head {id: 0})
RETURN head.origin, head.verifierKey, head.size, head.restoring, head.format, head.mirrorOf, head.mirrored
