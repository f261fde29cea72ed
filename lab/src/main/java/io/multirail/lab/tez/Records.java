package io.multirail.lab.tez;

import java.util.SplittableRandom;
import java.util.zip.CRC32C;
import org.apache.hadoop.io.BytesWritable;

/** The seeded records of one producer: keys of 10 bytes and values of 990. */
final class Records {
  static final int BYTES = 1000;

  final BytesWritable key = new BytesWritable(new byte[10]);
  final BytesWritable value = new BytesWritable(new byte[BYTES - 10]);
  private final SplittableRandom keys;
  private final SplittableRandom values;

  /** Both sides of a join have the same keys, and other values. */
  Records(int producer, int side) {
    keys = new SplittableRandom(producer);
    values = new SplittableRandom(-1L - 2L * producer - side);
  }

  void next() {
    keys.nextBytes(key.getBytes());
    values.nextBytes(value.getBytes());
  }

  static long checksum(BytesWritable key, BytesWritable value) {
    CRC32C crc = new CRC32C();
    crc.update(key.getBytes(), 0, key.getLength());
    crc.update(value.getBytes(), 0, value.getLength());
    return crc.getValue();
  }
}
