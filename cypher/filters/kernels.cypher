// Binds each implementation that has had this kernel's name at some position.
CALL (*) {
  MATCH (first:Implementation) USING INDEX first:Implementation(kernel, operation)
  WHERE first.kernel = {{kernel}} AND first.operation {{operation}}
  RETURN first AS {{found}}
  UNION
  MATCH (later:Wording) USING INDEX later:Wording(kernel, operation)
  WHERE later.kernel = {{kernel}} AND later.operation {{operation}}
  MATCH (later)-[:REWORDS]->(renamed)
  RETURN renamed AS {{found}}
}
