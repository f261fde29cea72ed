package io.multirail.spark.upload;

/** Where a receiver puts its blocks. Several threads call it at once. */
@FunctionalInterface
interface Store {
  /** Stores the block whole, or throws and keeps nothing. Returns its size as Spark counts it. */
  long put(Upload upload, OfferedBytes bytes) throws Exception;
}
