package io.multirail.fetch.shared;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Those who wait for something, in order of arrival and each at most once. Thread-safe. */
final class WaitingLine<T> {
  @GuardedBy("this")
  private final Set<T> members = new LinkedHashSet<>();

  /** Read after every change of every peer, so without the lock. */
  private volatile boolean empty = true;

  synchronized void join(T member) {
    members.add(member);
    empty = false;
  }

  synchronized void leave(T member) {
    members.remove(member);
    empty = members.isEmpty();
  }

  boolean isEmpty() {
    return empty;
  }

  synchronized @Nullable T next() {
    if (empty) {
      return null;
    }
    T first = members.iterator().next();
    leave(first);
    return first;
  }
}
