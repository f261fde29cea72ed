package io.multirail.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.block.FetchSession;
import io.multirail.engine.Engine;
import io.multirail.engine.EngineBuilder;
import io.multirail.rail.Cidr;
import io.multirail.rail.Rail;
import io.multirail.rail.RailKind;
import io.multirail.status.RailSnapshot;
import io.multirail.status.Usage;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** The engines of one test. Afterwards it checks that they hold nothing, and closes them. */
public final class Engines implements AfterEachCallback {
  private final List<Engine> started = new ArrayList<>();

  public static Rail loopback(int lastByte, int exclusivity) {
    String address = "127.0.0." + lastByte;
    return Rail.builder(address, RailKind.TCP, Cidr.parse(address + "/32"))
        .exclusivity(exclusivity, true)
        .build();
  }

  public static ConditionFactory await() {
    return Awaitility.await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofMinutes(1));
  }

  public static RailSnapshot statusOf(Engine engine, Rail rail) {
    return engine.status().rails.stream()
        .filter(status -> status.name.equals(rail.name))
        .findFirst()
        .orElseThrow();
  }

  /** Starts a fetch that runs until it ends by itself. */
  public static Results fetch(Engine fetcher, Advertisement peer, List<String> ids) {
    Results results = new Results();
    FetchSession session = fetcher.newSession();
    session.fetch(peer, ids, results);
    return results;
  }

  public Engine start(EngineBuilder builder) throws IOException {
    Engine engine = builder.start();
    started.add(engine);
    return engine;
  }

  @Override
  public void afterEach(ExtensionContext context) {
    try {
      if (context.getExecutionException().isEmpty()) {
        for (Engine engine : started) {
          await().untilAsserted(() -> assertThat(engine.status().usage).matches(Engines::isAtRest));
        }
      }
    } finally {
      started.forEach(Engine::close);
      started.clear();
    }
  }

  /** Nothing is held for any fetch. Idle connections and pooled pages may remain. */
  public static boolean isAtRest(Usage usage) {
    return Stream.of(
            Usage.Of.MEMORY_BYTES,
            Usage.Of.SPILL_FILES,
            Usage.Of.UNFINISHED_BATCHES,
            Usage.Of.LEASES,
            Usage.Of.OPEN_FILES)
        .allMatch(held -> usage.get(held) == 0);
  }
}
