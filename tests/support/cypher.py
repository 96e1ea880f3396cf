from neo4j import GraphDatabase


def run_cypher(address, statement):
    with (
        GraphDatabase.driver(address.uri, auth=(address.user, address.password)) as driver,
        driver.session(database=address.database) as session,
    ):
        return session.run(statement).values()
