// The length of a list, for each parent in order.
WITH $at AS at
UNWIND $parents AS key
{{parent}}
CALL (*) {
  {{match}}
  RETURN {{total}} AS total
}
RETURN key, total
