// Release 0.1 connects under the driver's own name.
CALL dbms.listConnections() YIELD userAgent
RETURN any(agent IN collect(userAgent) WHERE agent STARTS WITH 'neo4j-python/')
