package io.multirail.fetch.connection;

import io.multirail.memory.Landing;
import io.multirail.wire.TransferFrames.Failed;
import io.multirail.wire.TransferFrames.Opened;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * An open or a slice, as a connection sees it. Every call is made under the peer's lock. It ends
 * with one of {@link #onReplyEnded}, {@link #onRefused} and {@link #onLost}.
 */
public interface Request {
  /** The payload that it is expected to bring. */
  int bytes();

  boolean isSlice();

  ByteBuffer encode(int requestId);

  /** Whether a reply is of the right shape; {@code opened} is null for a slice's. */
  boolean isAnsweredBy(@Nullable Opened opened, int payloadBytes);

  /** Where the payload goes, or null to drop it. The writer touches no disk. */
  Landing.@Nullable Writer onReplyBegan(@Nullable Opened opened, int payloadBytes);

  /** Nothing writes the payload any more. Returns whether it was of use. */
  boolean onReplyEnded(boolean whole, String railName);

  void onRefused(Failed reply);

  /** Its connection closed before a reply began. */
  void onLost();

  /** Its reply will be long in coming, so it should hold nothing that others need. */
  void onHeldUp();

  /** Its path lags and another does not. The reply may still come. */
  void onOverdue();
}
