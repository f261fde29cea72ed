package io.multirail.serve;

import static java.util.stream.Collectors.toSet;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;

/**
 * A server's connections, held within their limits. A full server turns nobody away: it asks the
 * client that has most connections to give one up. Any thread may call it.
 */
final class Admissions {
  private static final int PART_RELIEVED = 16;
  private static final int MAX_RELIEVED = 64;

  private final int maxAdmitted;
  private final int maxPassing;

  /** Still in their handshake, oldest first. */
  @GuardedBy("this")
  private final Set<ServerConnection> strangers = new LinkedHashSet<>();

  @GuardedBy("this")
  private final Map<Client, List<ServerConnection>> admitted = new LinkedHashMap<>();

  @GuardedBy("this")
  private int admittedCount;

  /** Those asked to close, oldest first, and when. */
  @GuardedBy("this")
  private final Map<ServerConnection, Long> leaving = new LinkedHashMap<>();

  @GuardedBy("this")
  private final Map<ServerConnection, Client> clients = new HashMap<>();

  Admissions(int maxAdmitted, int maxPassing) {
    this.maxAdmitted = maxAdmitted;
    this.maxPassing = maxPassing;
  }

  synchronized void onAccepted(ServerConnection connection) {
    // The oldest makes way, so that dawdlers cannot lock out a peer that answers promptly.
    closeOldestIfFull(strangers);
    strangers.add(connection);
  }

  /** To be called once the connection has been sent its welcome. */
  synchronized void admit(ServerConnection connection, Client client, long nowNanos) {
    strangers.remove(connection);
    clients.put(connection, client);
    admitted.computeIfAbsent(client, any -> new ArrayList<>()).add(connection);
    if (++admittedCount > maxAdmitted) {
      makeRoom(any -> true, nowNanos);
    } else if (connection.isCrowded()) {
      makeRoom(ServerConnection::isCrowded, nowNanos);
    }
  }

  /** A transport's room may also shrink, and then it admits nobody for whom room would be made. */
  synchronized void relieveCrowd(long nowNanos) {
    long crowd =
        admitted.values().stream()
            .flatMap(List::stream)
            .filter(ServerConnection::isCrowded)
            .count();
    for (long left = Math.min(MAX_RELIEVED, (crowd + PART_RELIEVED - 1) / PART_RELIEVED);
        left > 0;
        left--) {
      makeRoom(ServerConnection::isCrowded, nowNanos);
    }
  }

  synchronized void onClosed(ServerConnection connection) {
    strangers.remove(connection);
    leaving.remove(connection);
    dismiss(connection);
    clients.remove(connection);
  }

  /** Closes the handshakes begun before the cutoff, and those asked to close that have not. */
  synchronized void closeDawdlers(long cutoffNanos, long idleCutoffNanos) {
    strangers.stream()
        .filter(each -> each.isQuietSince(cutoffNanos))
        .forEach(ServerConnection::close);
    leaving.forEach(
        (connection, askedNanos) -> {
          if (connection.isIdleSince(idleCutoffNanos) || askedNanos - cutoffNanos < 0) {
            connection.close();
          }
        });
  }

  synchronized void closeIf(BiPredicate<ServerConnection, Client> unwanted) {
    clients.forEach(
        (connection, client) -> {
          if (unwanted.test(connection, client)) {
            connection.close();
          }
        });
  }

  synchronized Set<Client> connectedClients() {
    return new HashSet<>(clients.values());
  }

  synchronized Set<Client> clientsBusySince(long cutoffNanos) {
    return clients.entrySet().stream()
        .filter(each -> !each.getKey().isIdleSince(cutoffNanos))
        .map(Map.Entry::getValue)
        .collect(toSet());
  }

  synchronized List<ServerConnection> admittedConnections() {
    return List.copyOf(clients.keySet());
  }

  synchronized int count() {
    return strangers.size() + clients.size();
  }

  /**
   * Among those of the clients that have most, asks the one to close that was heard longest ago.
   */
  @GuardedBy("this")
  private void makeRoom(Predicate<ServerConnection> frees, long nowNanos) {
    ServerConnection spare = null;
    int most = 0;
    for (List<ServerConnection> own : admitted.values()) {
      for (ServerConnection each : own) {
        if ((spare == null
                || own.size() > most
                || (own.size() == most && each.isQuietSince(spare.sinceNanos())))
            && frees.test(each)) {
          spare = each;
          most = own.size();
        }
      }
    }
    if (spare != null) {
      dismiss(spare);
      closeOldestIfFull(leaving.keySet());
      leaving.put(spare, nowNanos);
      spare.askToClose();
    }
  }

  @GuardedBy("this")
  private void dismiss(ServerConnection connection) {
    Client client = clients.get(connection);
    List<ServerConnection> own = admitted.get(client);
    if (own != null && own.remove(connection)) {
      admittedCount--;
      if (own.isEmpty()) {
        admitted.remove(client);
      }
    }
  }

  private void closeOldestIfFull(Set<ServerConnection> passing) {
    if (passing.size() >= maxPassing) {
      ServerConnection oldest = passing.iterator().next();
      passing.remove(oldest);
      oldest.close();
    }
  }
}
