package io.multirail.spark.fetch;

/** The process that Spark names as the holder of some blocks. */
public final class BlockHolder {
  final String host;
  final int port;
  public final String executorId;

  public BlockHolder(String host, int port, String executorId) {
    this.host = host;
    this.port = port;
    this.executorId = executorId;
  }

  @Override
  public String toString() {
    return "executor " + executorId + " on " + host;
  }
}
