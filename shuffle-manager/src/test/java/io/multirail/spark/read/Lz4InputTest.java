package io.multirail.spark.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Random;
import org.apache.spark.SparkConf;
import org.apache.spark.io.LZ4CompressionCodec;
import org.junit.jupiter.api.Test;

class Lz4InputTest {
  @Test
  void readsAnyRunOfSparksStreamsInAnyPieces() throws IOException {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      ByteArrayOutputStream plain = new ByteArrayOutputStream();
      ByteArrayOutputStream packed = new ByteArrayOutputStream();
      for (int streams = random.nextInt(4); streams > 0; streams--) {
        byte[] bytes = content(random, random.nextInt(1 << random.nextInt(20)));
        plain.writeBytes(bytes);
        packed.writeBytes(pack(bytes, 64 << random.nextInt(13)));
      }
      InputStream halting =
          new ByteArrayInputStream(packed.toByteArray()) {
            @Override
            public synchronized int read(byte[] into, int offset, int length) {
              return super.read(into, offset, 1 + random.nextInt(length));
            }
          };

      assertThat(Arrays.mismatch(new Lz4Input(halting).readAllBytes(), plain.toByteArray()))
          .as("seed %d", seed)
          .isEqualTo(-1);
    }
  }

  @Test
  void streamsThatAreOpenTogetherShareNoBuffer() throws IOException {
    byte[] one = content(new Random(1), 5000);
    byte[] other = content(new Random(2), 5000);
    assertThat(open(pack(one, 1024)).readAllBytes()).isEqualTo(one);
    InputStream first = open(pack(one, 1024));
    assertThat(first.read()).isEqualTo(one[0] & 0xFF);
    first.close();

    assertThat(open(pack(other, 1024)).readAllBytes()).isEqualTo(other);
    assertThat(first.readAllBytes()).isEqualTo(Arrays.copyOfRange(one, 1, one.length));
  }

  /** Spark diagnoses a block, and runs its map again, only after that kind of exception. */
  @Test
  void anyFlippedBitGivesAnIoExceptionOrTheRightBytes() throws IOException {
    byte[] plain = content(new Random(3), 700);
    byte[] packed = pack(plain, 256);
    int refused = 0;
    for (int bit = 0; bit < 8 * packed.length; bit++) {
      byte[] damaged = packed.clone();
      damaged[bit / 8] ^= (byte) (1 << bit % 8);
      try {
        assertThat(open(damaged).readAllBytes()).as("bit %d", bit).isEqualTo(plain);
      } catch (IOException e) {
        refused++;
      }
    }

    assertThat(refused).isGreaterThan(7 * packed.length);
    assertThatThrownBy(open(Arrays.copyOf(packed, 30))::readAllBytes)
        .isInstanceOf(EOFException.class);
  }

  private static InputStream open(byte[] packed) {
    return new Lz4Input(new ByteArrayInputStream(packed));
  }

  /** Noise, of which some parts compress. */
  private static byte[] content(Random random, int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    int from = random.nextInt(length + 1);
    Arrays.fill(bytes, from, from + (length - from) / 2, (byte) 7);
    return bytes;
  }

  private static byte[] pack(byte[] plain, int blockBytes) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    SparkConf conf =
        new SparkConf(false).set("spark.io.compression.lz4.blockSize", blockBytes + "b");
    try (OutputStream out = new LZ4CompressionCodec(conf).compressedOutputStream(packed)) {
      out.write(plain);
    }
    return packed.toByteArray();
  }
}
