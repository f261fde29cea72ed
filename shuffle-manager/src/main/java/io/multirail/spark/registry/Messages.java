package io.multirail.spark.registry;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.function.UnaryOperator;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * What executors and their driver tell each other, once they know that they have one jar. Messages
 * cross Spark's RPC as byte arrays: it cannot see the classes of a jar that came by {@code --jars}.
 */
final class Messages {
  /**
   * Besides these, a number asks for {@link Listings#since}, and a string for {@link
   * Listings#await}.
   */
  enum Question {
    APPLICATION_FILE,
    /** Answered once all earlier messages have been handled. */
    FLUSH
  }

  private Messages() {}

  static byte[] encode(Serializable message) {
    return write(message, UnaryOperator.identity());
  }

  static Object decode(byte[] message) {
    return read(new ByteArrayInputStream(message));
  }

  /** Executors' rails differ in little but addresses and ports, so they compress well. */
  static byte[] pack(Serializable message) {
    return write(message, DeflaterOutputStream::new);
  }

  static Object unpack(byte[] packed) {
    return read(new InflaterInputStream(new ByteArrayInputStream(packed)));
  }

  private static byte[] write(Serializable message, UnaryOperator<OutputStream> filter) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(filter.apply(bytes))) {
      out.writeObject(message);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private static Object read(InputStream bytes) {
    try (ObjectInputStream in = new ObjectInputStream(bytes)) {
      return in.readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalArgumentException(
          "The driver and this executor have different Multirail jars", e);
    }
  }
}
