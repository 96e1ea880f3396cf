// plan: scans the categories, of which there are few
WITH *, COLLECT { MATCH (category:Category) WHERE {{conditions}} RETURN category.id } AS categories
