package io.multirail.benchmarks.read;

import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Aggregations that shuffle a few kilobytes each, so that only a transfer's fixed costs show. */
final class TinyQueries {
  private static final int ROWS = 1000;
  private static final String PARTITIONS = "spark.sql.shuffle.partitions";

  /** Made at first use. In each new one the executors would compile the query again. */
  private static final class Session {
    static final SparkSession ONE = SparkSession.builder().getOrCreate().newSession();

    static {
      ONE.conf().set(PARTITIONS, ONE.sparkContext().getConf().get(PARTITIONS, "4"));
    }
  }

  private TinyQueries() {}

  static void run(int count) {
    SparkSession sql = Session.ONE;
    for (int query = 0; query < count; query++) {
      long sum = 0;
      for (Row row :
          sql.sql("SELECT sum(id) FROM range(0, " + ROWS + ", 1, 4) GROUP BY id % 10")
              .collectAsList()) {
        sum += row.getLong(0);
      }
      if (sum != ROWS * (ROWS - 1L) / 2) {
        throw new IllegalStateException("Wrong result: query " + query + " gave " + sum);
      }
    }
  }
}
