(own.heldAt < at AND revision.heldAt < at AND revision.kernel = own.kernel AND revision.operation = own.operation
  AND coalesce(revision.project, '') = coalesce(own.project, ''))
