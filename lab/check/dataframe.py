"""A PySpark job with a skewed join and a Python-side shuffle, checked against plain Python."""

from collections import Counter

from py4j.java_gateway import get_field
from pyspark.sql import SparkSession, functions as F

ROWS = 400_000
KEYS = 20_000

spark = SparkSession.builder.config("spark.sql.autoBroadcastJoinThreshold", -1).getOrCreate()
facts = spark.range(0, ROWS, 1, 6).withColumn(
    "key", F.when(F.col("id") % 10 > 0, 7).otherwise(F.col("id") % KEYS)
)
groups = spark.range(0, KEYS, 1, 2).select(F.col("id").alias("key"), (F.col("id") % 13).alias("g"))
expected = Counter()
for row in range(ROWS):
    expected[(7 if row % 10 else row % KEYS) % 13] += row

joined = facts.join(groups, "key")
assert dict(joined.groupBy("g").sum("id").collect()) == expected
pairs = joined.rdd.map(lambda row: (row.g, row.id))
assert pairs.groupByKey(4).mapValues(sum).collectAsMap() == expected

totals = spark._jvm.io.multirail.spark.MultirailShuffleManager.totals()
print(totals.toString())
assert totals.fallbackBytes() == 0
for rail in ("127.0.0.2", "127.0.0.3"):
    assert get_field(totals.rail(rail), "fetchedBytes") > 0
spark.stop()
