package io.multirail.fetch;

import io.multirail.discovery.RouteLookup;
import io.multirail.internal.connections.Commons;
import io.multirail.internal.transfers.BlockSizes;
import io.multirail.internal.transfers.Spilling;
import io.multirail.memory.Landings;
import io.multirail.rail.Rail;
import io.multirail.transport.Transport;
import java.util.Map;
import java.util.function.LongSupplier;

/** What one fetcher gives each of its peers. Any thread may use any of it. */
final class FetchContext {
  final FetchOptions options;
  final LongSupplier clock;
  final Commons commons;
  final Spilling spilling;
  final Deadlines deadlines;
  final BlockSizes sizes = new BlockSizes();
  final Rounds rounds = new Rounds();

  FetchContext(
      FetchOptions options,
      Map<Rail, Transport> transports,
      Landings landings,
      RouteLookup routes,
      LongSupplier clock) {
    this.options = options;
    this.clock = clock;
    spilling = new Spilling(landings);
    commons = new Commons(options.terms, transports, routes, spilling.awaited(), clock.getAsLong());
    deadlines = new Deadlines(options.terms.peerTimeoutNanos, clock.getAsLong());
  }
}
