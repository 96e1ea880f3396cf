SHOW TRANSACTIONS YIELD database, currentQuery
WHERE database <> 'system' AND NOT currentQuery CONTAINS 'SHOW TRANSACTIONS'
RETURN count(*)
