package io.multirail.spark.logged;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;

/** Leaves an event log with what is hard to read: a stream's stages, and very deep plans. */
public final class LoggedJob {
  private static final int JOINS = 16;

  private LoggedJob() {}

  public static void main(String[] args) throws Exception {
    SparkSession spark =
        SparkSession.builder()
            .config("spark.sql.shuffle.partitions", "4")
            .config("spark.sql.autoBroadcastJoinThreshold", "-1")
            .config("spark.sql.streaming.checkpointLocation", args[0])
            .getOrCreate();
    StreamingQuery stream =
        spark
            .readStream()
            .format("rate-micro-batch")
            .option("rowsPerBatch", 1000)
            .option("numPartitions", 16)
            .load()
            .repartition(16)
            .writeStream()
            .queryName("clicks")
            .format("noop")
            .start();
    while (stream.recentProgress().length < 3 && stream.isActive()) {
      Thread.sleep(100);
    }
    stream.stop();

    Dataset<Row> joined = spark.range(1000).selectExpr("id AS k0");
    for (int n = 1; n <= JOINS; n++) {
      joined =
          joined.join(
              spark.range(1000).selectExpr("id AS k" + (n - 1), "(id + " + n + ") % 1000 AS k" + n),
              "k" + (n - 1));
    }
    System.out.println("Joined rows: " + joined.count());
    spark.stop();
  }
}
