// The snapshot that each of these entries brought or opened, given its position and the file's digest.
UNWIND $files AS file
MATCH (node:Snapshot {digest: file[1]})
WHERE file[0] IN [node.at, node.publicAt]
RETURN file[0], node.id
