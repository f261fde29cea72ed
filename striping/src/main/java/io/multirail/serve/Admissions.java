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

/**
 * A server's connections, held within their limits. A full server turns nobody away: it asks the
 * client that has most connections to give one up. Any thread may call it.
 */
final class Admissions {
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
      ServerConnection spare = leastNeeded();
      dismiss(spare);
      closeOldestIfFull(leaving.keySet());
      leaving.put(spare, nowNanos);
      spare.askToClose();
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

  /** Among the connections of the clients that have most, the one that was heard longest ago. */
  @GuardedBy("this")
  private ServerConnection leastNeeded() {
    int most = admitted.values().stream().mapToInt(List::size).max().orElseThrow();
    return admitted.values().stream()
        .filter(connections -> connections.size() == most)
        .flatMap(List::stream)
        .reduce((one, other) -> other.isQuietSince(one.sinceNanos()) ? other : one)
        .orElseThrow();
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
