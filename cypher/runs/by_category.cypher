{{counted}}
MATCH (category:Category {id: value})
