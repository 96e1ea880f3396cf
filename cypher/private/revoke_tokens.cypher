UNWIND $hashes AS hash
MATCH (token:Token {hash: hash})
DELETE token
