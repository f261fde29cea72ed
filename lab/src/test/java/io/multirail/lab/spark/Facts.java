package io.multirail.lab.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What one check of the check runner returned and moved. */
record Facts(String check, Map<String, String> values) {
  private static final List<String> WORKLOADS =
      List.of("rdd", "large", "sql", "batched", "unbatched", "skew");

  private static final List<String> KINDS =
      List.of("SHUFFLE", "BROADCAST", "CACHED", "TASK_RESULT");
  private static final long ARRAY_BYTES = 9 << 20;
  private static final long TASK_CODE_BYTES = 64 << 10;

  private static final Map<String, Map<String, Facts>> STOCK = new HashMap<>();

  static Facts parse(String check, String line) {
    Map<String, String> values = new TreeMap<>();
    for (String fact : line.split("\t", -1)) {
      int sign = fact.indexOf('=');
      if (sign > 0) {
        values.put(fact.substring(0, sign), fact.substring(sign + 1));
      }
    }
    return new Facts(check, values);
  }

  String result() {
    assertThat(values).as("%s", this).doesNotContainKey("error");
    return text("result");
  }

  String text(String key) {
    assertThat(values).containsKey(key);
    return values.get(key);
  }

  long count(String key) {
    return Long.parseLong(text(key));
  }

  /** The same result from the same records as that release gives without the plugin. */
  Facts equalsStock(String release) throws IOException {
    Facts stock = stock(release).get(check);
    assertThat(result()).as("%s", this).isEqualTo(stock.result());
    assertThat(count("records")).as("%s", this).isEqualTo(stock.count("records"));
    assertThat(text("failures")).isEmpty();
    return this;
  }

  /** Every shuffle byte that Spark counts as remote crossed one of the two rails. */
  Facts cameByRail() {
    assertThat(count("SHUFFLE")).as("%s", this).isPositive().isEqualTo(count("remoteBytes"));
    return railsCarriedAll();
  }

  /** The job's array arrived whole, and crossed the rails that many times as that kind of block. */
  Facts movedByRail(String kind, int times) {
    assertThat(result()).isEqualTo("true");
    assertThat(count(kind) / ARRAY_BYTES).as("%s", this).isEqualTo(times);
    assertThat(text("failures")).isEmpty();
    return railsCarriedAll();
  }

  /**
   * That many arrays' worth of that kind crossed both rails, and none took Spark's own transfer.
   */
  Facts uploadedByRail(String kind, int times) {
    assertThat(count(kind) / ARRAY_BYTES).as("%s", this).isEqualTo(times);
    assertThat(count("stock" + kind)).as("%s", this).isZero();
    Submission.RAILS.forEach(rail -> assertThat(count(rail)).as("%s", this).isPositive());
    assertThat(text("failures")).isEmpty();
    return this;
  }

  /** Each rail carried some. Loopback rails share the CPU, so their shares mean nothing. */
  Facts wasStriped() {
    for (String rail : Submission.RAILS) {
      assertThat(count(rail)).as("%s", this).isPositive();
    }
    return cameByRail();
  }

  /** A task's code, which is a broadcast, may have fallen back too. */
  Facts fellBack() {
    assertThat(count("remoteBytes")).as("%s", this).isPositive();
    assertThat(count("fallbackBytes") - count("remoteBytes"))
        .as("%s", this)
        .isBetween(0L, TASK_CODE_BYTES);
    assertThat(count("SHUFFLE")).as("%s", this).isZero();
    return this;
  }

  private Facts railsCarriedAll() {
    assertThat(Submission.RAILS.stream().mapToLong(this::count).sum())
        .as("%s", this)
        .isEqualTo(KINDS.stream().mapToLong(this::count).sum());
    assertThat(count("fallbackBytes")).as("%s", this).isZero();
    return this;
  }

  private static synchronized Map<String, Facts> stock(String release) throws IOException {
    if (!STOCK.containsKey(release)) {
      Map<String, Facts> results = new HashMap<>();
      try (Application spark = Submission.stock(release).start()) {
        WORKLOADS.forEach(workload -> results.put(workload, spark.run(workload)));
      }
      STOCK.put(release, results);
    }
    return STOCK.get(release);
  }
}
