package io.multirail.spark.registry;

import io.multirail.rail.Cause;
import io.multirail.rail.CausedException;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.io.Serializable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What the driver tells others of an executor: its rails, or why it has none. */
public final class Listing implements Serializable {
  final String executorId;
  private final byte[] advertisement;
  private final @Nullable Cause whyNone;

  /** Its place in the order of publication, which the driver sets. */
  int version;

  private Listing(String executorId, byte[] advertisement, @Nullable Cause whyNone) {
    this.executorId = executorId;
    this.advertisement = advertisement;
    this.whyNone = whyNone;
  }

  public static Listing of(String executorId, Advertisement advertisement) {
    return new Listing(executorId, advertisement.toBytes(), null);
  }

  public static Listing withoutRails(String executorId, Cause why) {
    return new Listing(executorId, new byte[0], why);
  }

  public CompletableFuture<Advertisement> advertisement() {
    try {
      return whyNone != null
          ? CompletableFuture.failedFuture(new CausedException(whyNone))
          : CompletableFuture.completedFuture(Advertisement.fromBytes(advertisement));
    } catch (IOException e) {
      return CompletableFuture.failedFuture(e);
    }
  }
}
