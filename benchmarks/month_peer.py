"""The peer: a month as an analyst would script it with pandas, KMeans and openpyxl, with no checks.

python -m benchmarks.month_peer FOLDER [REPORT.xlsx]
"""

import sys

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans

from benchmarks.ledger_peer import pandas_khxfzl

customers = pandas_khxfzl(sys.argv[1])
values = customers[["zczz1", "jycs", "jjgx", "cqcs", "cqce", "ndyk"]]
values = np.sign(values) * np.log1p(values.abs())
customers["segment"] = KMeans(5, n_init=10, random_state=0).fit_predict(
    (values - values.mean()) / values.std()
)
table = customers.groupby("segment").agg(
    customers=("khh", "size"),
    commission=("jjgx", "sum"),
    assets=("zczz2", "sum"),
    median_assets=("zczz2", "median"),
    **{column: (column, "mean") for column in ("jycs", "cqcs", "cqce", "ndyk")},
)
print(table)

if len(sys.argv) > 2:
    from openpyxl.chart import BarChart, Reference

    listed = pd.read_csv(f"{sys.argv[1]}/khjbzl.csv", usecols=["khh", "yyb", "khjl"], dtype=str)
    customers = customers.merge(listed, how="left")
    customers.to_parquet(f"{sys.argv[2]}.parquet")  # for next month
    with pd.ExcelWriter(sys.argv[2], engine="openpyxl") as writer:
        table.to_excel(writer, sheet_name="segments")
        chart = BarChart()
        chart.add_data(Reference(writer.sheets["segments"], 2, 1, 3, 6), titles_from_data=True)
        writer.sheets["segments"].add_chart(chart, "A9")
        for column in ("yyb", "khjl", "khzl", "jyfs"):
            customers.groupby(column)[["zczz2", "jjgx"]].sum().to_excel(writer, sheet_name=column)
        leaving = customers[customers["cqce"] < -0.3 * customers["zczz1"]]
        leaving.nlargest(1000, "jjgx").to_excel(writer, sheet_name="calls")
