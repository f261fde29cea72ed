package io.multirail.spark.serve;

import io.multirail.serve.Block;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * A block as Spark would write it to disk under {@code spark.io.encryption}: a random counter, and
 * then AES in counter mode. So any range can be made on its own. Any thread may call it.
 */
final class EncryptedCopy implements Block.Copier {
  static final String TRANSFORMATION = "AES/CTR/NoPadding";
  static final int COUNTER_BYTES = 16;
  private static final SecureRandom RANDOM = new SecureRandom();

  /** The JDK's ciphers reach their fast code only after many short calls. */
  private static final int STEP_BYTES = 8 << 10;

  private final Block.Copier plain;
  private final SecretKeySpec key;
  private final byte[] firstCounter = new byte[COUNTER_BYTES];

  EncryptedCopy(Block.Copier plain, byte[] key) {
    this.plain = plain;
    this.key = new SecretKeySpec(key, "AES");
    RANDOM.nextBytes(firstCounter);
  }

  @Override
  public void fill(long offset, ByteBuffer into) throws IOException {
    long at = offset;
    for (; at < COUNTER_BYTES && into.hasRemaining(); at++) {
      into.put(firstCounter[(int) at]);
    }
    if (!into.hasRemaining()) {
      return;
    }
    ByteBuffer clear = into.duplicate();
    plain.fill(at - COUNTER_BYTES, into.duplicate());
    try {
      Cipher cipher = cipherAt(at - COUNTER_BYTES);
      byte[] in = new byte[STEP_BYTES];
      byte[] out = new byte[STEP_BYTES + COUNTER_BYTES];
      while (clear.hasRemaining()) {
        int count = Math.min(STEP_BYTES, clear.remaining());
        clear.get(in, 0, count);
        into.put(
            out,
            0,
            clear.hasRemaining()
                ? cipher.update(in, 0, count, out)
                : cipher.doFinal(in, 0, count, out));
      }
    } catch (GeneralSecurityException e) {
      throw new IOException("Cannot encrypt a block", e);
    }
  }

  private Cipher cipherAt(long plainOffset) throws GeneralSecurityException {
    ByteBuffer counter = ByteBuffer.wrap(firstCounter.clone());
    long low = counter.getLong(Long.BYTES);
    long sum = low + plainOffset / COUNTER_BYTES;
    counter
        .putLong(0, counter.getLong(0) + (Long.compareUnsigned(sum, low) < 0 ? 1 : 0))
        .putLong(Long.BYTES, sum);
    Cipher cipher = Cipher.getInstance(TRANSFORMATION);
    cipher.init(Cipher.ENCRYPT_MODE, key, new IvParameterSpec(counter.array()));
    cipher.update(new byte[(int) (plainOffset % COUNTER_BYTES)]);
    return cipher;
  }
}
