"""Runs SQL statements in DuckDB or Spark: engine.py duckdb|spark STATEMENT...

Prints one line of JSON for each statement: its rows, with every value as text.
"""

import json
import sys
from collections.abc import Callable, Sequence

Engine = Callable[[str], Sequence[Sequence[object]]]


def duckdb_engine() -> Engine:
    import duckdb

    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    connection.execute("SET TimeZone = 'UTC'")
    return lambda statement: connection.execute(statement).fetchall()


def spark_engine() -> Engine:
    from pyspark.sql import SparkSession

    session = (
        SparkSession.builder.master("local[1]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.ui.enabled", False)
        .config("spark.sql.session.timeZone", "UTC")
        .config("spark.sql.shuffle.partitions", 1)
        .config("spark.driver.extraJavaOptions", "-XX:TieredStopAtLevel=1")
        .getOrCreate()
    )
    return lambda statement: session.sql(statement).collect()


if __name__ == "__main__":
    run = {"duckdb": duckdb_engine, "spark": spark_engine}[sys.argv[1]]()
    for statement in sys.argv[2:]:
        rows = run(statement)
        print(json.dumps([["" if v is None else str(v) for v in row] for row in rows]))
