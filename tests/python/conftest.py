import itertools
import os
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT / "bench"))

import servers

NUMBERS = itertools.count()


class Database:
    def __init__(self, server):
        self.server, self.name = server, f"test_{next(NUMBERS)}"
        server.renew(self.name)
        self.url = server.url(self.name)

    def sql(self, script):
        return self.server.sql(self.name, script)


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    os.environ.update(TYPEHOP_HOME=str(tmp_path_factory.mktemp("home")), PYSPARK_PYTHON=sys.executable)
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1")


@pytest.fixture(scope="session")
def postgresql():
    with servers.postgresql() as server:
        yield lambda: Database(server)


@pytest.fixture(scope="session")
def mariadb():
    with servers.mariadb() as server:
        yield lambda: Database(server)
