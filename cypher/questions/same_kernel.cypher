(own.heldAt < at AND revision.heldAt < at AND revision.operation = own.operation AND {{theirs}} = {{ours}})
