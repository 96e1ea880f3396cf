{{runs}}
WITH {{category}} AS id, count(*) AS runs
MATCH (category:Category {id: id})
