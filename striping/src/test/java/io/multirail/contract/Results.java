package io.multirail.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.block.BlockData;
import io.multirail.block.FetchException;
import io.multirail.block.FetchListener;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Collects what a fetch of {@link TestBlocks} brings, and checks it on the test's thread. */
public final class Results implements FetchListener {
  private static final int PATIENCE_SECONDS = 120;

  private record Outcome(String id, BlockData data, FetchException failure) {}

  private final BlockingQueue<Outcome> outcomes = new LinkedBlockingQueue<>();

  @Override
  public void onBlock(String blockId, BlockData data) {
    outcomes.add(new Outcome(blockId, data, null));
  }

  @Override
  public void onFailure(List<String> blockIds, FetchException cause) {
    blockIds.forEach(id -> outcomes.add(new Outcome(id, null, cause)));
  }

  /** How many outcomes have come and not been taken. */
  public int pending() {
    return outcomes.size();
  }

  /** Waits for each block, exactly once and with the right bytes. */
  public void expectAll(Collection<String> ids) {
    assertThat(take(ids)).isEmpty();
  }

  /** Waits for the one block to fail. */
  public FetchException expectFailure(String id) {
    Map<String, FetchException> failures = take(List.of(id));
    assertThat(failures).containsOnlyKeys(id);
    return failures.get(id);
  }

  /** Waits for one outcome per id, checks and frees the blocks, and returns the failures. */
  public Map<String, FetchException> take(Collection<String> ids) {
    Map<String, FetchException> failures = new LinkedHashMap<>();
    List<String> heard = new ArrayList<>();
    while (heard.size() < ids.size()) {
      Outcome outcome = next();
      heard.add(outcome.id);
      if (outcome.data == null) {
        failures.put(outcome.id, outcome.failure);
      } else {
        check(outcome);
      }
    }
    assertThat(heard.stream().sorted().toList()).isEqualTo(ids.stream().sorted().toList());
    return failures;
  }

  /** Checks and frees whatever has come, as a cancelled task would. */
  public void drain() {
    for (Outcome outcome; (outcome = outcomes.poll()) != null; ) {
      if (outcome.data != null) {
        check(outcome);
      }
    }
  }

  private Outcome next() {
    try {
      Outcome outcome = outcomes.poll(PATIENCE_SECONDS, TimeUnit.SECONDS);
      assertThat(outcome).as("an outcome within %d s", PATIENCE_SECONDS).isNotNull();
      return outcome;
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private static void check(Outcome outcome) {
    try (BlockData data = outcome.data) {
      assertThat(TestBlocks.matches(outcome.id, data)).as("the bytes of %s", outcome.id).isTrue();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
