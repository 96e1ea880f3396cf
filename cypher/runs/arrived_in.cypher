// From the index alone, so it leaves out the runs that have moved since.
// plan: scans the categories, of which there are few
MATCH (category:Category)
WHERE {{categories}}
MATCH (node:Run)
USING INDEX node:Run(category, order, at)
WHERE node.category = category.id AND {{conditions}}
