"""Loads a CSV file with pandas and with DuckDB, each in one call, and prints values from its end."""

import json
import sys

import duckdb
import pandas

frames = {"pandas": pandas.read_csv(sys.argv[1]), "duckdb": duckdb.read_csv(sys.argv[1]).df()}
report = {}
for name, frame in frames.items():
    report[name] = {
        "rows": len(frame),
        "title": frame["title"].iloc[-1],
        "lastmod": pandas.to_datetime(frame["lastmod"], utc=True).iloc[-2].isoformat(),
        "priority": float(frame["priority"].iloc[-2]),
    }
print(json.dumps(report))
