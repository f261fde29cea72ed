package io.multirail.serve;

import io.multirail.config.Keys;
import io.multirail.config.Settings;
import io.multirail.host.HostLimits;
import io.multirail.memory.PagePool;
import io.multirail.rail.RateLimiter;
import io.multirail.security.Security;
import io.multirail.transport.Connection;
import io.multirail.transport.ConnectionHandler;
import io.multirail.wire.Advertisement;
import io.multirail.wire.HandshakeFrames.Hello;
import java.net.ProtocolException;
import java.time.Duration;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves blocks on the connections that transports accept, and bounds what peers can hold. */
public final class Server {
  private static final Logger LOG = LoggerFactory.getLogger(Server.class);

  /** For a handshake to end, and for a client without connections to come back to its leases. */
  private static final int GRACE_IN_STALL_TIMEOUTS = 5;

  /** An unused file stays open for this many sweeps. */
  private static final int SWEEPS_TO_KEEP_FILES = 5;

  private final UUID processId;
  private final Security security;
  private final Executor disk;
  private final long peerTimeoutNanos;
  private final long stallNanos;
  private final long idleNanos;
  private final int maxSliceBytes;
  private final ReplyResources resources;
  private final Admissions admissions;
  private final AtomicBoolean mayLogRefusal = new AtomicBoolean(true);
  private volatile @Nullable Advertisement announced;

  /** {@code disk} runs all that may wait for a disk, and never on the calling thread. */
  public Server(
      UUID processId,
      Settings settings,
      Security security,
      BlockSource source,
      PagePool pages,
      Duration peerTimeout,
      Executor disk,
      LongSupplier clock) {
    this.processId = processId;
    this.security = security;
    this.disk = disk;
    peerTimeoutNanos = peerTimeout.toNanos();
    stallNanos = settings.get(Keys.STALL_TIMEOUT).toNanos();
    idleNanos = settings.get(Keys.IDLE_TIMEOUT).toNanos();
    maxSliceBytes = settings.get(Keys.SLICE_SIZE);
    HostLimits limits = HostLimits.of(settings);
    resources = new ReplyResources(source, pages.pages(), limits.openFiles(), disk, clock);
    admissions = new Admissions(limits.acceptedConnections(), limits.passingConnections());
  }

  /** The handler of a new connection, whose payload bytes count towards {@code servedBytes}. */
  public ConnectionHandler accept(Connection connection, LongAdder servedBytes) {
    return accept(connection, new ListeningPort(servedBytes, new RateLimiter()));
  }

  /** For the engine, whose listeners have a limit and may close. */
  public ConnectionHandler accept(Connection connection, ListeningPort entrance) {
    ReplyQueue replies = new ReplyQueue(connection, disk, resources.clock, entrance.allowance);
    ServerConnection accepted = new ServerConnection(this, connection, replies, entrance);
    admissions.onAccepted(accepted);
    return accepted;
  }

  /** Tells the fetchers that are connected, and those that connect later, of these rails. */
  public void announce(Advertisement rails) {
    announced = rails;
    admissions.admittedConnections().forEach(connection -> connection.tell(rails));
  }

  /** Frees what dawdling, idle and dead peers hold. To be called about once a second. */
  public void sweep() {
    long now = nowNanos();
    long graceCutoff = now - GRACE_IN_STALL_TIMEOUTS * stallNanos;
    boolean othersWait = resources.room.isShort();
    admissions.closeDawdlers(graceCutoff, now - stallNanos);
    admissions.closeIf(
        (connection, client) ->
            connection.isQuietSince(now - idleNanos - peerTimeoutNanos)
                || connection.entrance.wasClosedBefore(
                    connection.isIdleSince(now - stallNanos) ? now : graceCutoff)
                || (othersWait && connection.hasNotReadSince(graceCutoff)));
    if (resources.leases.count() > 0) {
      Set<Client> connected = admissions.connectedClients();
      resources.leases.expire(graceCutoff, client -> !connected.contains(client));
      // A busy client may have such a lease queued, and opening it again would cost its place.
      Set<Client> busy = admissions.clientsBusySince(graceCutoff);
      resources.leases.expireUnclaimed(graceCutoff, client -> !busy.contains(client));
      resources.leases.expire(now - peerTimeoutNanos, client -> true);
    }
    resources.files.closeIdle(SWEEPS_TO_KEEP_FILES, disk);
    mayLogRefusal.set(true);
  }

  /** Drops the connections and leases of an application that has ended. */
  public void forget(String appId) {
    admissions.closeIf((connection, client) -> client.appId.equals(appId));
    resources.leases.expire(nowNanos(), client -> client.appId.equals(appId));
  }

  public int connectionCount() {
    return admissions.count();
  }

  public int leaseCount() {
    return resources.leases.count();
  }

  /** The ranges of files that replies hold open. */
  public int openFileCount() {
    return resources.room.heldFiles();
  }

  /** Also closes the files that are kept open. To be called after the transports have closed. */
  public void dropLeases() {
    resources.leases.expire(nowNanos(), client -> true);
    resources.files.closeAll(disk);
  }

  long nowNanos() {
    return resources.clock.getAsLong();
  }

  int maxSliceBytes() {
    return maxSliceBytes;
  }

  ServerHandshake greet(Hello hello, byte[] channelBinding) throws ProtocolException {
    return new ServerHandshake(hello, processId, security, channelBinding);
  }

  Responder admit(ServerConnection connection, Hello hello, LongAdder servedBytes) {
    Client client = new Client(hello.appId, hello.clientId);
    admissions.admit(connection, client, nowNanos());
    return new Responder(resources, client, hello.wantsChecksums, servedBytes);
  }

  /** To be called after {@link #admit}, so that no announcement is missed. */
  void bringUpToDate(ServerConnection connection) {
    Advertisement rails = announced;
    if (rails != null) {
      connection.tell(rails);
    }
  }

  void onRefused(String why) {
    if (mayLogRefusal.getAndSet(false)) {
      LOG.warn("Refused a connection: {}", why);
    }
  }

  void onClosed(ServerConnection connection) {
    admissions.onClosed(connection);
  }
}
