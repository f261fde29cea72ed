package io.multirail.serve;

import io.multirail.config.EngineOptions;
import io.multirail.host.HostLimits;
import io.multirail.memory.PagePool;
import io.multirail.rail.Cause;
import io.multirail.transport.Connection;
import io.multirail.transport.ConnectionHandler;
import io.multirail.wire.Advertisement;
import io.multirail.wire.HandshakeFrames.Hello;
import java.io.IOException;
import java.util.Set;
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

  // What all its replies draw on.
  final EngineOptions options;
  final BlockSource source;
  final Leases leases = new Leases();
  final DiskWork work;
  final OpenFiles files;
  final ReadAhead ahead;
  final ReplyRoom room;

  private final Executor disk;
  private final LongSupplier clock;
  private final Admissions admissions;
  private final AtomicBoolean mayLogRefusal = new AtomicBoolean(true);
  private volatile @Nullable Advertisement announced;

  /** {@code disk} runs all that may wait for a disk, and never on the calling thread. */
  public Server(
      EngineOptions options,
      BlockSource source,
      PagePool pages,
      Executor disk,
      LongSupplier clock) {
    this.options = options;
    this.source = source;
    this.disk = disk;
    this.clock = clock;
    HostLimits limits = HostLimits.of(options.settings);
    work = new DiskWork(disk, clock);
    ahead = new ReadAhead(clock);
    files = new OpenFiles(limits.openFiles());
    room = new ReplyRoom(pages, limits.openFiles(), disk);
    admissions = new Admissions(limits.acceptedConnections(), limits.passingConnections());
  }

  /** The handler of a new connection. */
  public ConnectionHandler accept(Connection connection, ListeningPort entrance) {
    ReplyQueue replies = new ReplyQueue(connection, disk, clock, entrance.allowance);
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
    long graceCutoff = now - GRACE_IN_STALL_TIMEOUTS * options.stallNanos;
    boolean othersWait = room.isShort();
    admissions.closeDawdlers(graceCutoff, now - options.stallNanos);
    admissions.relieveCrowd(now);
    admissions.closeIf(
        (connection, client) ->
            connection.isQuietSince(now - options.idleNanos - options.peerTimeoutNanos)
                || connection.entrance.wasClosedBefore(
                    connection.isIdleSince(now - options.stallNanos) ? now : graceCutoff)
                || (othersWait && connection.hasNotReadSince(graceCutoff)));
    if (leases.count() > 0) {
      Set<Client> connected = admissions.connectedClients();
      leases.expire(graceCutoff, client -> !connected.contains(client));
      // A busy client may have such a lease queued, and opening it again would cost its place.
      Set<Client> busy = admissions.clientsBusySince(graceCutoff);
      leases.expireUnclaimed(graceCutoff, client -> !busy.contains(client));
      leases.expire(now - options.peerTimeoutNanos, client -> true);
    }
    files.closeIdle(SWEEPS_TO_KEEP_FILES, disk);
    mayLogRefusal.set(true);
  }

  /** Drops the connections and leases of an application that has ended. */
  public void forget(String appId) {
    admissions.closeIf((connection, client) -> client.appId.equals(appId));
    leases.expire(nowNanos(), client -> client.appId.equals(appId));
  }

  public int connectionCount() {
    return admissions.count();
  }

  public int leaseCount() {
    return leases.count();
  }

  /** The ranges of files that replies hold open. */
  public int openFileCount() {
    return room.heldFiles();
  }

  /** Also closes the files that are kept open. To be called after the transports have closed. */
  public void dropLeases() {
    leases.expire(nowNanos(), client -> true);
    files.closeAll(disk);
  }

  long nowNanos() {
    return clock.getAsLong();
  }

  ServerHandshake greet(Hello hello, byte[] channelBinding) throws IOException {
    return new ServerHandshake(hello, options.processId, options.security, channelBinding);
  }

  Responder admit(ServerConnection connection, Hello hello, LongAdder servedBytes) {
    Client client = new Client(hello.appId, hello.clientId);
    admissions.admit(connection, client, nowNanos());
    return new Responder(this, client, hello.wantsChecksums, servedBytes);
  }

  /** To be called after {@link #admit}, so that no announcement is missed. */
  void bringUpToDate(ServerConnection connection) {
    Advertisement rails = announced;
    if (rails != null) {
      connection.tell(rails);
    }
  }

  void onRefused(Cause why) {
    if (mayLogRefusal.getAndSet(false)) {
      LOG.warn("Refused a connection: {}", why);
    }
  }

  void onClosed(ServerConnection connection) {
    admissions.onClosed(connection);
  }
}
