package io.multirail.rdma;

import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rdma.verbs.CmEvent;
import io.multirail.transport.Connection;
import io.multirail.transport.ConnectionHandler;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Making or destroying a queue pair takes milliseconds. So dials, requests and closes take turns,
 * with the events read in between, and no storm of one starves the others. Only the rail's thread
 * calls it.
 */
final class Turns {
  private static final int MAX_DIALS_UNDER_WAY = 32;

  /** For room, or for an answer. A request is put off before its dialler could suspect the path. */
  private static final long WAIT_NANOS = 150_000_000;

  /** Dials that wait are making way for this long after any has got through. */
  private static final long MOVING_NANOS = 1_000_000_000;

  private static final class Dial {
    final InetAddress local;
    final InetSocketAddress remote;
    final RdmaConnection connection;
    final long sinceNanos = System.nanoTime();

    Dial(InetAddress local, InetSocketAddress remote, RdmaConnection connection) {
      this.local = local;
      this.remote = remote;
      this.connection = connection;
    }
  }

  private static final class Request {
    final CmEvent event;
    final Function<Connection, ConnectionHandler> acceptor;
    final long sinceNanos = System.nanoTime();

    Request(CmEvent event, Function<Connection, ConnectionHandler> acceptor) {
      this.event = event;
      this.acceptor = acceptor;
    }
  }

  private final CardPort port;
  private final Queue<Dial> dials = new ArrayDeque<>();
  private final List<Endpoint> underWay = new ArrayList<>();
  private final Queue<Endpoint> routed = new ArrayDeque<>();
  private final Map<Long, Request> requests = new LinkedHashMap<>();
  private final Queue<Endpoint> stopped = new ArrayDeque<>();
  private volatile long movedNanos;

  Turns(CardPort port) {
    this.port = port;
  }

  void dial(InetAddress local, InetSocketAddress remote, RdmaConnection connection) {
    if (dials.isEmpty() && underWay.isEmpty()) {
      movedNanos = System.nanoTime();
    }
    connection.awaitsTurn = () -> System.nanoTime() - movedNanos < MOVING_NANOS;
    dials.add(new Dial(local, remote, connection));
  }

  /** A peer has answered a dial, if only to put it off. */
  void onAnswered() {
    movedNanos = System.nanoTime();
  }

  void prepare(Endpoint routedDial) {
    routed.add(routedDial);
  }

  /** Owns the request's id. */
  void accept(CmEvent request, Function<Connection, ConnectionHandler> acceptor) {
    requests.put(request.id, new Request(request, acceptor));
  }

  /** Any event for a request that still waits means that its dialler has gone. */
  void dropRequest(long id) {
    if (requests.remove(id) != null) {
      port.device.destroy(id);
    }
  }

  void destroy(Endpoint endpoint) {
    stopped.add(endpoint);
  }

  void shutDown(@Nullable Throwable cause) {
    for (Dial dial; (dial = dials.poll()) != null; ) {
      dial.connection.failToStart(cause);
    }
    List.copyOf(requests.keySet()).forEach(this::dropRequest);
  }

  boolean isIdle() {
    return dials.isEmpty() && routed.isEmpty() && requests.isEmpty() && stopped.isEmpty();
  }

  /** One of each. Returns whether any went ahead. */
  boolean takeOne() {
    boolean destroyed = destroyOne();
    startDials();
    Endpoint next = routed.poll();
    if (next != null) {
      next.prepareToConnect();
    }
    boolean accepted = acceptOne();
    return destroyed || accepted || next != null;
  }

  private boolean destroyOne() {
    long now = System.nanoTime();
    for (var each = stopped.iterator(); each.hasNext(); ) {
      Endpoint endpoint = each.next();
      if (endpoint.mayBeDestroyed(now)) {
        each.remove();
        endpoint.destroy();
        return true;
      }
    }
    return false;
  }

  private void startDials() {
    long now = System.nanoTime();
    if (underWay.stream().anyMatch(Endpoint::isRouting)) {
      movedNanos = now;
    }
    underWay.removeIf(each -> !each.isDialling(now - WAIT_NANOS));
    for (var each = dials.iterator(); each.hasNext(); ) {
      RdmaConnection connection = each.next().connection;
      if (connection.isEnding()) {
        each.remove();
        connection.failToStart(null);
      }
    }
    while (!dials.isEmpty()
        && underWay.size() < MAX_DIALS_UNDER_WAY
        && start(dials.element(), now)) {
      dials.remove();
    }
  }

  /** Returns false if it is to wait for room, which a connection that is closing may soon give. */
  private boolean start(Dial dial, long nowNanos) {
    try {
      underWay.add(port.dial(dial.local, dial.remote, dial.connection));
    } catch (IOException | RuntimeException e) {
      if (Cause.of(e, Code.UNUSABLE).code == Code.HOST_LIMIT
          && (nowNanos - dial.sinceNanos < WAIT_NANOS || !stopped.isEmpty())) {
        return false;
      }
      dial.connection.failToStart(e);
    }
    return true;
  }

  private boolean acceptOne() {
    long cutoff = System.nanoTime() - WAIT_NANOS;
    boolean accepted = false;
    boolean full = false;
    for (var each = requests.values().iterator(); each.hasNext(); ) {
      Request request = each.next();
      boolean late = request.sinceNanos - cutoff < 0;
      if (!accepted && !full) {
        accepted = port.tryAccept(request.event.id, request.acceptor);
        full = !accepted;
        if (accepted) {
          each.remove();
          continue;
        }
      }
      if (!late) {
        break;
      }
      if (request.event.isPatient || full) {
        each.remove();
        if (request.event.isPatient) {
          port.device.putOff(request.event.id);
        }
        port.device.destroy(request.event.id);
      }
    }
    return accepted;
  }
}
