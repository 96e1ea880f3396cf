// Binds as `revision` each implementation of the same kernel as `own`. One known only by digest stands alone.
CALL (*) {
  MATCH (revision:Implementation) USING INDEX revision:Implementation(kernel, operation)
  WHERE revision.kernel = own.kernel AND revision.operation = own.operation AND {{same}}
  RETURN revision
  UNION
  RETURN own AS revision
}
