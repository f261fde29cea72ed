package io.multirail.benchmarks.read;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.apache.spark.HashPartitioner;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/** A shuffle of incompressible records that is written once, and read and checked many times. */
final class CheckedShuffle {
  /** The size of a shuffle, and the records in it. Each block has the same size. */
  static final class Shape implements Serializable {
    private final int maps;
    private final int reducers;
    private final int recordsPerBlock;
    private final int recordBytes;
    private final byte[] marker;

    /** Every record begins with the marker, so that a packet capture can look for it. */
    Shape(int maps, int reducers, int recordsPerBlock, int recordBytes, String marker) {
      this.maps = maps;
      this.reducers = reducers;
      this.recordsPerBlock = recordsPerBlock;
      this.recordBytes = recordBytes;
      this.marker = marker.getBytes(US_ASCII);
    }

    private Iterator<Tuple2<Integer, byte[]>> recordsOf(int map) {
      SplittableRandom random = new SplittableRandom(map);
      return IntStream.range(0, reducers * recordsPerBlock)
          .mapToObj(
              index -> {
                byte[] record = new byte[recordBytes];
                random.nextBytes(record);
                System.arraycopy(marker, 0, record, 0, marker.length);
                return new Tuple2<>(index % reducers, record);
              })
          .iterator();
    }

    /** For each reducer, the sum of its records' checksums, worked out without a shuffle. */
    private long[] expectedSums() {
      long[] sums = new long[reducers];
      for (int map = 0; map < maps; map++) {
        recordsOf(map).forEachRemaining(record -> sums[record._1()] += checksum(record._2()));
      }
      return sums;
    }
  }

  private final long[] expectedSums;
  private final JavaRDD<long[]> sumAndRemoteBytes;

  /**
   * @param slots one cached partition per task slot. Map tasks follow them, so every executor holds
   *     the same amount; otherwise the fullest one's links would set the pace.
   * @param readers the slots that the reducers follow; null for any
   */
  CheckedShuffle(
      JavaSparkContext spark,
      JavaRDD<Integer> slots,
      @Nullable JavaRDD<Integer> readers,
      Shape shape) {

    JavaRDD<Tuple2<Integer, byte[]>> records =
        repeat(spark, slots, shape.maps)
            .mapPartitionsWithIndex((map, slot) -> shape.recordsOf(map), false);
    JavaPairRDD<Integer, byte[]> shuffled =
        JavaPairRDD.fromJavaRDD(records).partitionBy(new HashPartitioner(shape.reducers));
    sumAndRemoteBytes =
        readers == null
            ? shuffled.mapPartitions(CheckedShuffle::summarize)
            : shuffled.zipPartitions(
                repeat(spark, readers, shape.reducers), (read, slot) -> summarize(read));
    expectedSums = shape.expectedSums();
  }

  /**
   * Starts these reducers in this order; the first call also runs the map tasks.
   *
   * @return the bytes that Spark fetched from other executors
   * @throws IllegalStateException if a reducer got other records than were written
   */
  long read(int... reducers) {
    List<long[]>[] results = sumAndRemoteBytes.collectPartitions(reducers);
    for (int i = 0; i < reducers.length; i++) {
      if (results[i].get(0)[0] != expectedSums[reducers[i]]) {
        throw new IllegalStateException("Wrong result: the records of reducer " + reducers[i]);
      }
    }
    return Arrays.stream(results).mapToLong(result -> result.get(0)[1]).sum();
  }

  private static JavaRDD<Integer> repeat(
      JavaSparkContext spark, JavaRDD<Integer> slots, int tasks) {
    @SuppressWarnings("unchecked") // Every element is the same JavaRDD<Integer>.
    JavaRDD<Integer>[] waves =
        Collections.nCopies(tasks / slots.getNumPartitions(), slots)
            .toArray(size -> (JavaRDD<Integer>[]) new JavaRDD<?>[size]);
    return spark.union(waves);
  }

  private static Iterator<long[]> summarize(Iterator<Tuple2<Integer, byte[]>> records) {
    long sum = 0;
    while (records.hasNext()) {
      sum += checksum(records.next()._2());
    }
    long remoteBytes = TaskContext.get().taskMetrics().shuffleReadMetrics().remoteBytesRead();
    return List.of(new long[] {sum, remoteBytes}).iterator();
  }

  static long checksum(byte[] record) {
    CRC32C crc = new CRC32C();
    crc.update(record);
    return crc.getValue();
  }
}
