package io.multirail.spark.registry;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;

/**
 * What executors ask the driver. Messages cross Spark's RPC as byte arrays: it would serialize them
 * just the same, but cannot see the classes of a jar that came by {@code --jars}. Hosts may have
 * different releases of the jar, so a message keeps its serial version and its fields.
 */
final class Messages {
  private Messages() {}

  /** Answered with the executor's ordinal on its host. */
  static final class Join implements Serializable {
    private static final long serialVersionUID = 5298223998112842701L;

    final String executorId;
    final String host;

    Join(String executorId, String host) {
      this.executorId = executorId;
      this.host = host;
    }
  }

  /** See {@link Listings#since}. */
  static final class Since implements Serializable {
    private static final long serialVersionUID = -6666243061523514021L;

    final long version;

    /** False from release 0.1.0, which cannot read pages. */
    final boolean readsPages;

    Since(long version) {
      this.version = version;
      this.readsPages = true;
    }
  }

  /** See {@link Listings#await}. */
  static final class Await implements Serializable {
    private static final long serialVersionUID = 83995514323740796L;

    final String executorId;

    Await(String executorId) {
      this.executorId = executorId;
    }
  }

  /** Asks for the lines of the application's file. Sent only where that setting is known. */
  static final class ReadApplicationFile implements Serializable {
    private static final long serialVersionUID = 1;
  }

  /** Answered once all earlier messages have been handled. */
  static final class Flush implements Serializable {
    private static final long serialVersionUID = 1516423217097027639L;
  }

  static byte[] encode(Serializable message) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(message);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  static Object decode(byte[] message) {
    try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(message))) {
      return in.readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException(
          "Do the driver and executors have the same Multirail jar?", e);
    }
  }
}
