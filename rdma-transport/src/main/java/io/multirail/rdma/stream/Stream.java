package io.multirail.rdma.stream;

import io.multirail.rdma.pool.RegionPool;
import io.multirail.rdma.verbs.Region;
import io.multirail.transport.ConnectionHandler;
import io.multirail.transport.Message;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A byte stream in both directions over one queue pair. Every SEND uses up one of the peer's
 * receives, and is made only against a credit for it. Only one data thread calls it.
 */
public final class Stream {
  /** Posts a batch of buffers on one queue. */
  public interface WorkQueue {
    void post(List<Region> regions) throws IOException;
  }

  /**
   * These four are part of the wire protocol. Release 0.1.0 takes every small receive for a first
   * one.
   */
  static final int FIRST_BYTES = 2048;

  static final int SMALL_BYTES = 448;

  static final int SMALL_RECEIVES = 6;
  public static final int MAX_RECEIVES = Long.SIZE;

  public static final int MAX_SENDS = 32;
  static final int SMALL_PAYLOAD_BYTES = SMALL_BYTES - Header.BYTES;

  /** A message longer than all the small receives together needs a large one anyway. */
  static final int BULK_BYTES = SMALL_RECEIVES * SMALL_PAYLOAD_BYTES;

  /**
   * The work that a connection can have posted without borrowing: its receives, a send and a head.
   */
  public static final int OWN_WORK = SMALL_RECEIVES + 2;

  /** All that an idle connection pins, beside its queue pair. */
  public static final int SLAB_BYTES = 4096;

  public static final int FIRST_SLAB_BYTES = SMALL_RECEIVES * FIRST_BYTES;

  /** A slice in one call. Other connections then get their turn. */
  private static final int SENDS_PER_TURN = MAX_SENDS;

  private final Header header = new Header();
  private final Credits credits = new Credits();
  private final Buffers receives;
  private final Buffers sends;
  private final ReceiveWindow window;
  private final Outbox outbox;
  private final int bufferBytes;
  private final Region slab;
  private final Runnable onFirstSlabFree;

  /** What the peer takes in a small receive. */
  private int smallRoomBytes = SMALL_PAYLOAD_BYTES;

  private long receivedMessages;
  private long sentMessages;
  private boolean peerIsBrief;

  /** The smaller of the two ends' large buffers, once the peer has spoken. */
  private int agreedBytes;

  /** On iWARP the connector must send first, so it always does, and the listener waits for that. */
  private boolean maySpeak;

  private boolean greetingDue;

  /** {@code onFirstSlabFree} is told once the card has no more use for the first slab. */
  public Stream(
      boolean connector,
      Region slab,
      Region firstSlab,
      Runnable onFirstSlabFree,
      RegionPool serving,
      RegionPool fetching,
      Consumer<Message> release) {
    this.slab = slab;
    this.onFirstSlabFree = onFirstSlabFree;
    receives = new Buffers(fetching);
    receives.useSmall(firstSlab, FIRST_BYTES, SMALL_RECEIVES);
    int receivesBytes = SMALL_RECEIVES * SMALL_BYTES;
    sends = new Buffers(serving);
    sends.useSmall(slab.slice(receivesBytes, SMALL_BYTES), SMALL_BYTES, 1);
    sends.useHeads(
        slab.slice(receivesBytes + SMALL_BYTES, SLAB_BYTES - receivesBytes - SMALL_BYTES));
    window = new ReceiveWindow(receives, connector);
    outbox = new Outbox(release);
    bufferBytes = fetching.regionBytes;
    agreedBytes = bufferBytes;
    maySpeak = connector;
    greetingDue = connector;
  }

  public void send(Message message) {
    outbox.add(message);
  }

  public void expect(long bytes) {
    window.expect(bytes);
  }

  /** Whether it has large receives posted, which {@link #tick} recalls if they stay empty. */
  public boolean needsTicks() {
    return receives.largeInUse() > 0;
  }

  public void tick() {
    window.tick();
  }

  /** Must precede connecting or accepting, and then each {@link #postSends}. */
  public void postReceives(WorkQueue queue) throws IOException {
    window.refill(agreedBytes - Header.BYTES);
    post(receives, queue);
  }

  /** Returns whether it stopped only to let others have a turn. */
  public boolean postSends(WorkQueue queue) throws IOException {
    int filled = 0;
    while (filled < SENDS_PER_TURN && fillNextSend()) {
      filled++;
    }
    post(sends, queue);
    return filled == SENDS_PER_TURN;
  }

  public void onReceived(int bytes, ConnectionHandler handler) throws IOException {
    ByteBuffer message = receives.oldest().bytes.limit(bytes);
    header.readFrom(message);
    credits.add(header);
    agreedBytes = Math.min(bufferBytes, header.bufferBytes);
    maySpeak = true;
    if (receivedMessages == 0) {
      onGreeted();
    }
    window.onReceived(message.remaining(), header.backlogBytes);
    if (Buffers.isLarge(receives.oldest()) && message.hasRemaining()) {
      LentRegion loan = receives.lendOldest();
      try {
        handler.onLentBytes(message, loan);
      } finally {
        loan.letGo();
      }
    } else {
      if (message.hasRemaining()) {
        handler.onBytes(message);
      }
      receives.freeOldest();
    }
    if (++receivedMessages == SMALL_RECEIVES && peerIsBrief) {
      onFirstSlabFree.run();
    }
  }

  private void onGreeted() {
    peerIsBrief = header.brief;
    if (peerIsBrief) {
      receives.useSmall(slab, SMALL_BYTES, SMALL_RECEIVES);
    } else {
      smallRoomBytes = FIRST_BYTES - Header.BYTES;
    }
  }

  public void onSent() {
    Region tail = sends.oldest().tail();
    int payloadBytes =
        sends.oldest().bytes.limit() - Header.BYTES + (tail == null ? 0 : tail.bytes.limit());
    sends.freeOldest();
    outbox.onSent(payloadBytes);
  }

  /** Only once the queue pair has been destroyed, since the card may read their memory. */
  public void releaseMessages() {
    outbox.releaseAll();
  }

  /** Only once the queue pair has been destroyed. */
  public void freeBuffers() {
    receives.freeAll();
    sends.freeAll();
  }

  private boolean fillNextSend() throws IOException {
    // Empty messages use up the peer's first receives, which pin three times what its later ones
    // do.
    boolean due =
        outbox.waitingBytes() > 0
            || (peerIsBrief && sentMessages < SMALL_RECEIVES)
            || greetingDue
            || window.mustSpeak()
            || credits.areRecalled();
    if (!due || !maySpeak || !credits.allow(window.hasGrants()) || sends.inUse() == MAX_SENDS) {
      return false;
    }
    int roomBytes = roomInNextReceive();
    int copiedBytes = outbox.bytesToCopy(roomBytes);
    Region region = takeSendBuffer(copiedBytes);
    if (region == null) {
      return false;
    }
    ByteBuffer message = region.bytes;
    copiedBytes = Math.min(copiedBytes, message.capacity() - Header.BYTES);
    outbox.copyTo(message.limit(Header.BYTES + copiedBytes).position(Header.BYTES));
    region.setTail(outbox.takePinned(roomBytes - copiedBytes));
    window.grantIn(header);
    header.bufferBytes = bufferBytes;
    header.backlogBytes = (int) Math.min(Integer.MAX_VALUE, outbox.waitingBytes());
    header.writeTo(message.flip());
    credits.use();
    sentMessages++;
    greetingDue = false;
    return true;
  }

  /** A large reply passes over small receives, out of which the peer would have to copy it. */
  private int roomInNextReceive() {
    if (credits.nextIsLarge()) {
      return agreedBytes - Header.BYTES;
    }
    return credits.hasLarge() && outbox.currentMessageBytes() > BULK_BYTES ? 0 : smallRoomBytes;
  }

  /** Null only while sends are under way, whose completion brings another try. */
  private @Nullable Region takeSendBuffer(int payloadBytes) {
    if (payloadBytes <= Buffers.HEAD_BYTES - Header.BYTES) {
      Region head = sends.takeHead();
      return head != null ? head : sends.takeSmall();
    }
    if (payloadBytes <= SMALL_PAYLOAD_BYTES) {
      Region small = sends.takeSmall();
      return small != null ? small : sends.takeLarge();
    }
    Region large = sends.takeLarge();
    // A small message wastes a large receive: better to wait for a buffer that is on its way back.
    return large != null || sends.largeInUse() > 0 ? large : sends.takeSmall();
  }

  private static void post(Buffers buffers, WorkQueue queue) throws IOException {
    if (!buffers.unposted.isEmpty()) {
      queue.post(buffers.unposted);
      buffers.unposted.clear();
    }
  }
}
