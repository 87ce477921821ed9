from typing import Any

from kombu.transport import pgmq
from pgmq import PGMQueue
from psycopg_pool import ConnectionPool

from evalhub.home import database_url


class Transport(pgmq.Transport):
    """pgmq in EvalHub's own database.

    pgmq's client takes a URL apart and rebuilds it without its options, `sslmode` among them, so
    it is handed a pool that connects to the URL as given.
    """

    polling_interval = 0.1
    _pool: ConnectionPool | None = None

    def _create_pgmq_client(self) -> PGMQueue:
        self._pool = ConnectionPool(database_url(), min_size=1, max_size=4, timeout=5, open=True)
        return PGMQueue(pool=self._pool, init_extension=False)  # a migration installs it as SQL

    def close_connection(self, connection: Any) -> None:
        super().close_connection(connection)
        if self._pool:
            self._pool.close()
