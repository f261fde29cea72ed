package io.multirail.fetch;

import io.multirail.fetch.shared.BlockSizes;
import io.multirail.fetch.shared.FetcherContext;
import io.multirail.fetch.shared.SpillCredit;
import io.multirail.host.RouteLookup;
import io.multirail.memory.Landings;
import io.multirail.rail.Rail;
import io.multirail.transport.Transport;
import java.util.Map;
import java.util.function.LongSupplier;

/** What one fetcher gives each of its peers. Any thread may use any of it. */
final class FetchContext {
  final FetchOptions options;
  final LongSupplier clock;
  final FetcherContext commons;
  final SpillCredit spilling;
  final Deadlines deadlines;
  final BlockSizes sizes = new BlockSizes();
  final TickSchedule rounds = new TickSchedule();

  FetchContext(
      FetchOptions options,
      Map<Rail, Transport> transports,
      Landings landings,
      RouteLookup routes,
      LongSupplier clock) {
    this.options = options;
    this.clock = clock;
    spilling = new SpillCredit(landings);
    commons =
        new FetcherContext(
            options.terms, transports, routes, spilling.awaited(), clock.getAsLong());
    deadlines = new Deadlines(options.terms.peerTimeoutNanos, clock.getAsLong());
  }
}
