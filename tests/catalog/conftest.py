import sqlite3
from contextlib import closing

import pytest


@pytest.fixture
def sql():
    """Runs a query as a user would: on a connection of its own, with no code of aztrack's."""

    def run(database, query, *parameters):
        with closing(sqlite3.connect(database, isolation_level=None)) as connection:
            return connection.execute(query, parameters).fetchall()

    return run
