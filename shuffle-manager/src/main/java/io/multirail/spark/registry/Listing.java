package io.multirail.spark.registry;

import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.io.Serializable;
import java.util.concurrent.CompletableFuture;

/** What the driver tells others of an executor: its rails, or why it has none. Immutable. */
public final class Listing implements Serializable {
  private static final long serialVersionUID = 801897744859308360L;

  final String executorId;
  final byte[] advertisement;
  final String whyNone;

  Listing(String executorId, byte[] advertisement, String whyNone) {
    this.executorId = executorId;
    this.advertisement = advertisement;
    this.whyNone = whyNone;
  }

  public static Listing of(String executorId, Advertisement advertisement) {
    return new Listing(executorId, advertisement.toBytes(), "");
  }

  public static Listing withoutRails(String executorId, String why) {
    return new Listing(executorId, new byte[0], why);
  }

  public CompletableFuture<Advertisement> advertisement() {
    try {
      return advertisement.length == 0
          ? CompletableFuture.failedFuture(new IOException(whyNone))
          : CompletableFuture.completedFuture(Advertisement.fromBytes(advertisement));
    } catch (IOException e) {
      return CompletableFuture.failedFuture(e);
    }
  }
}
