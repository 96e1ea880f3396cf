// Binds as `revision` each implementation of the same kernel as `own`. One known only by digest stands alone.
CALL (*) {
  WITH *, {{kernel}} AS called
  {{kernels}}
  WITH * WHERE {{same}}
  RETURN revision
  UNION
  RETURN own AS revision
}
