package io.multirail.spark.serve;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Random;
import org.apache.spark.SparkConf;
import org.apache.spark.security.CryptoStreamUtils;
import org.junit.jupiter.api.Test;

class EncryptedCopyTest {
  @Test
  void rangesInAnyOrderMakeWhatSparkDecrypts() throws IOException {
    Random random = new Random(1);
    for (int round = 0; round < 50; round++) {
      byte[] key = new byte[round % 2 == 0 ? 16 : 32];
      byte[] plain = new byte[round == 0 ? 0 : random.nextInt(100_000)];
      random.nextBytes(key);
      random.nextBytes(plain);
      EncryptedCopy copy =
          new EncryptedCopy(new ChunkedBytes(new ByteBuffer[] {ByteBuffer.wrap(plain)}), key);
      byte[] sent = new byte[EncryptedCopy.COUNTER_BYTES + plain.length];
      for (int end = sent.length; end > 0; ) {
        int start = Math.max(0, end - 1 - random.nextInt(random.nextBoolean() ? 40 : 40_000));
        copy.fill(start, ByteBuffer.wrap(sent, start, end - start));
        end = start;
      }

      try (InputStream in =
          CryptoStreamUtils.createCryptoInputStream(
              new ByteArrayInputStream(sent), new SparkConf(false), key)) {
        assertThat(in.readAllBytes()).isEqualTo(plain);
      }
    }
  }
}
