package io.multirail.fetch.connection;

import io.multirail.fetch.schedule.Flow;
import io.multirail.fetch.shared.LocalRail;
import io.multirail.fetch.shared.PeerContext;
import io.multirail.fetch.shared.PeerLock;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.Egress;
import io.multirail.rail.RailPair;
import io.multirail.transport.Connection;
import io.multirail.transport.Message;
import io.multirail.wire.Advertisement;
import io.multirail.wire.Protocol;
import io.multirail.wire.TransferFrames;
import io.multirail.wire.TransferFrames.Failed;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One connection of a path, and the requests that it owes replies to. Under the peer's lock. */
public final class FetchConnection {
  /** The path's ear. */
  public interface Owner {
    void onLinkReady(int serversMaxSliceBytes);

    /** The transport has closed it. It is still in the state that it had. */
    void onLinkLost(FetchConnection link, Cause cause);

    void onServerFull();

    /** It was retiring, and is owed nothing more. */
    void close(FetchConnection link);

    void onReply();
  }

  public enum State {
    DIALLING,
    GREETING,
    READY,
    /** The server is full or the rail is drained, so it takes no more requests. */
    RETIRING,
    CLOSED;

    boolean mayBecome(State next) {
      return next.compareTo(this) > 0;
    }
  }

  /** A pong queues behind the replies on the wire, but waits for no disk. */
  private static final int TICKS_FOR_PONG = 2;

  /** Mostly received by the time that its header is, so not worth announcing to the transport. */
  private static final int SMALL_REPLY_BYTES = 64 << 10;

  /** Among more than this, the time of a reply tells of the queue and not of the path. */
  private static final int MAX_BYTES_TO_TIME = 256 << 10;

  /** In stall timeouts: longer than a subnet manager is given for a route. */
  private static final int MAX_WAIT_FOR_TURN = 12;

  private static final int NOT_PINGED = -1;

  private final PeerContext peer;
  private final Owner owner;
  private final LocalRail rail;
  private final Flow flow;
  private final ReplyReader reader;
  final Connection connection;
  public final Silence silence;
  private final long dialledNanos;

  /** Oldest first. */
  public final List<PendingRequest> pending = new ArrayList<>();

  /** By lease, the request before its release. A reply to a later one shows that it arrived. */
  private final Map<Long, Integer> unconfirmedReleases = new HashMap<>();

  private State state = State.DIALLING;
  private ReplyReader.Activity activity = ReplyReader.Activity.NONE;
  private int lastRequestId;
  private int pingTicks = NOT_PINGED;
  private long pingedNanos;
  private long oldestSinceNanos;

  public FetchConnection(
      PeerContext peer, Owner owner, RailPair pair, Egress egress, LocalRail rail, Flow flow) {
    this.peer = peer;
    this.owner = owner;
    this.rail = rail;
    this.flow = flow;
    silence = new Silence(pair.local.kind.isRdma());
    dialledNanos = peer.nowNanos();
    int mtu = Math.max(pair.local.mtu, pair.remote.mtu);
    ClientHandshake handshake = new ClientHandshake(peer.options, peer.address, mtu);
    reader = new ReplyReader(peer.lock, this, handshake, peer.options.checksum);
    // The reader's first act is to take the lock that we hold, so it sees this link complete.
    connection =
        rail.transport.connect(
            pair.local.leaving(egress), peer.address.addressOf(pair.remote), reader);
  }

  public boolean is(State asked) {
    return state == asked;
  }

  public boolean isReady() {
    return state == State.READY;
  }

  public boolean isInHandshake() {
    return state == State.DIALLING || state == State.GREETING;
  }

  public boolean wasChallenged() {
    return reader.handshake.wasChallenged();
  }

  /** Its dial has not left this host yet, so there is no silence to judge. */
  public boolean awaitsTurn() {
    return state == State.DIALLING
        && peer.nowNanos() - dialledNanos < MAX_WAIT_FOR_TURN * peer.options.stallNanos
        && connection.awaitsTurn();
  }

  public boolean isOwedAnswer() {
    return isInHandshake() || pingTicks != NOT_PINGED || !pending.isEmpty();
  }

  public boolean acceptsRequest() {
    return isReady() && pending.size() < Protocol.MAX_PIPELINED_REQUESTS;
  }

  /** Its wire is silent or slow. A slow disk does not make it so. */
  public boolean lags() {
    return silence.isSuspect() || pingTicks >= TICKS_FOR_PONG;
  }

  /** For how long the oldest request has been the oldest. */
  public long nanosWithoutProgress() {
    return pending.isEmpty() ? 0 : peer.nowNanos() - oldestSinceNanos;
  }

  public void ask(Request request) {
    long now = peer.nowNanos();
    oldestSinceNanos = pending.isEmpty() ? now : oldestSinceNanos;
    pending.add(new PendingRequest(request, ++lastRequestId, now, rail.credit));
    flow.onRequest(request.bytes(), now);
    rail.allowance.take(request.bytes());
    if (request.isSlice()) {
      connection.expect(request.bytes());
    }
    connection.send(Message.of(request.encode(lastRequestId)));
  }

  public void releaseLease(long leaseId) {
    connection.send(Message.of(TransferFrames.release(leaseId)));
    unconfirmedReleases.put(leaseId, lastRequestId);
  }

  /** It closes once its requests are answered. */
  public void retire() {
    if (state != State.RETIRING) {
      moveTo(State.RETIRING);
    }
    closeIfDrained();
  }

  public void ping() {
    if (!isInHandshake() && pingTicks == NOT_PINGED) {
      pingTicks = 0;
      pingedNanos = peer.nowNanos();
      connection.send(Message.of(TransferFrames.ping()));
    }
  }

  /** Once a tick, before {@link #tick}. */
  public ReplyReader.Activity look() {
    activity = reader.look();
    return activity;
  }

  public boolean wasHeard() {
    return activity != ReplyReader.Activity.NONE;
  }

  public void tick(boolean peerAnswered) {
    silence.tick(isOwedAnswer() && !wasHeard() && !awaitsTurn(), peerAnswered);
    pingTicks += pingTicks == NOT_PINGED ? 0 : 1;
    if (wasHeard()) {
      pending.forEach(PendingRequest::onBytesCame);
    }
    if (silence.isSuspect()) {
      holdUp(peer.nowNanos());
    }
  }

  /** Closes the connection. A request whose reply is arriving ends only once it has closed. */
  public void close() {
    moveTo(State.CLOSED);
    PeerLock.runAlone(connection::close);
    for (PendingRequest each : List.copyOf(pending)) {
      settle(each);
      if (!each.is(PendingRequest.State.ARRIVING)) {
        each.moveTo(PendingRequest.State.ENDED);
        each.request.onLost();
      }
    }
    peer.unsentReleases.addAll(unconfirmedReleases.keySet());
  }

  /** Whether the peer's kernel has taken the connection, and its process has said nothing. */
  public boolean isAcceptedInSilence() {
    return isInHandshake()
        && !wasChallenged()
        && (state == State.GREETING || connection.isEstablished());
  }

  void onOpen() {
    if (state == State.DIALLING) {
      moveTo(State.GREETING);
      silence.reset();
    }
  }

  void onReady(int serversMaxSliceBytes) {
    if (state == State.GREETING) {
      moveTo(State.READY);
      silence.reset();
      peer.coldStart.onHandshake(dialledNanos, peer.nowNanos());
      owner.onLinkReady(serversMaxSliceBytes);
    }
  }

  void onPong() {
    pingTicks = NOT_PINGED;
    silence.reset();
    rail.onHeard();
    holdUp(pingedNanos); // What the pong has overtaken is waiting for the disk.
  }

  void onRails(Advertisement news) {
    peer.learn(news);
  }

  void onClosed(@Nullable Throwable cause) {
    if (state != State.CLOSED) {
      owner.onLinkLost(this, causeOf(cause));
    }
  }

  void onFailed(Failed reply) {
    PendingRequest refused = find(reply.requestId);
    if (reply.code == Failed.FULL && isReady()) {
      moveTo(State.RETIRING);
      owner.onServerFull();
    } else if (reply.code != Failed.FULL && refused != null) {
      refused.moveTo(PendingRequest.State.ENDED);
      onAnswered(refused, 0, 0);
      refused.request.onRefused(reply);
    }
    closeIfDrained();
  }

  @Nullable PendingRequest find(int requestId) {
    for (int i = 0; i < pending.size(); i++) {
      if (pending.get(i).id == requestId) {
        return pending.get(i);
      }
    }
    return null;
  }

  void onReplyBegan(PendingRequest answered, int payloadBytes) {
    if (!answered.request.isSlice() && payloadBytes > SMALL_REPLY_BYTES) {
      connection.expect(payloadBytes);
    }
    rail.allowance.take(payloadBytes - answered.request.bytes());
    answered.moveTo(PendingRequest.State.ARRIVING);
    flow.onReplyBegan(peer.nowNanos());
  }

  void onReplyEnded(PendingRequest answered, boolean whole, int payloadBytes, long diskNanos) {
    answered.moveTo(PendingRequest.State.ENDED);
    flow.onReplyEnded(peer.nowNanos());
    if (whole && state != State.CLOSED) {
      onAnswered(answered, payloadBytes, diskNanos);
    }
    if (answered.request.onReplyEnded(whole, rail.name)) {
      rail.fetchedBytes.add(payloadBytes);
    }
    closeIfDrained();
  }

  private void onAnswered(PendingRequest answered, int payloadBytes, long diskNanos) {
    settle(answered);
    long crossedBytes = answered.aheadBytes + payloadBytes;
    if (crossedBytes + rail.credit.usedBytes() <= MAX_BYTES_TO_TIME) {
      long nanos =
          peer.nowNanos()
              - answered.askedNanos
              - diskNanos
              - (long) ((double) crossedBytes / flow.bytesPerNano());
      flow.onRoundTrip(nanos);
      rail.onRoundTrip(nanos);
    }
    flow.countWait(answered.askedNanos, diskNanos, peer.nowNanos(), rail.waits);
    flow.onDelivered(payloadBytes, answered.askedNanos, diskNanos, peer.nowNanos());
    rail.onDelivered(payloadBytes, answered.askedNanos, diskNanos, peer.nowNanos());
    owner.onReply();
    if (!unconfirmedReleases.isEmpty()) {
      unconfirmedReleases.values().removeIf(before -> answered.id - before > 0);
    }
  }

  private void settle(PendingRequest ended) {
    int place = pending.indexOf(ended);
    pending.remove(place);
    oldestSinceNanos = place == 0 ? peer.nowNanos() : oldestSinceNanos;
    flow.onSettled(ended.request.bytes());
    ended.returnRailCredit();
  }

  /** Keeps a slow peer from holding shared credit against the others. */
  private void holdUp(long askedByNanos) {
    for (PendingRequest each : pending) {
      if (each.askedNanos - askedByNanos <= 0) {
        each.returnRailCredit();
        each.request.onHeldUp();
      }
    }
  }

  private void closeIfDrained() {
    if (state == State.RETIRING && pending.isEmpty()) {
      owner.close(this);
    }
  }

  private void moveTo(State next) {
    if (!state.mayBecome(next)) {
      throw new IllegalStateException("A connection that is " + state + " cannot be " + next);
    }
    state = next;
  }

  private static Cause causeOf(@Nullable Throwable thrown) {
    if (thrown == null) {
      return new Cause(Code.CONNECTION_ERROR, "the peer closed the connection");
    }
    Code code = thrown instanceof ProtocolException ? Code.BAD_BYTES : Code.CONNECTION_ERROR;
    return Cause.of(thrown, thrown instanceof OutOfMemoryError ? Code.HOST_LIMIT : code);
  }
}
