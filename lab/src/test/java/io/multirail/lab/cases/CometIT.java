package io.multirail.lab.cases;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.LongRun;
import io.multirail.lab.cluster.Application;
import io.multirail.lab.cluster.Comet;
import io.multirail.lab.cluster.SparkCluster;
import io.multirail.lab.cluster.TpchData;
import io.multirail.lab.net.Fabric;
import io.multirail.lab.net.InLab;
import io.multirail.lab.net.Traffic;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The rails under a native engine's shuffle manager, with the jar given by {@code --jars}. */
class CometIT extends InLab {
  private static final int QUERY = 9;

  @LongRun
  @Test
  void aQueryOnCometIsStripedAndAnswersAsSparksEngineDoes() {
    Fabric fabric = Fabric.withManagement(lab(), 2, 2);
    fabric.shape(List.of(10, 10));
    SparkCluster cluster = new SparkCluster(fabric, SparkCluster.DEFAULT_VERSION, Map.of());
    Map<String, String> conf =
        Comet.onRails(Map.of("exclude", Fabric.MANAGEMENT, "fallback", "false"));
    conf.merge("spark.jars", "," + TpchData.generatorJar(), String::concat);
    conf.put("spark.executor.extraJavaOptions", SparkCluster.LIGHT_JVM);
    conf.put("spark.sql.shuffle.partitions", "4");
    try (Application application = new Application(cluster, "comet", conf)) {
      Path tables = lab().scratch().resolve("tables");
      application.writeTpch(0.05, tables);
      application.openTpch(tables);

      Traffic received = Traffic.receivedBy(fabric.railNics());
      long answer = application.tpchAnswer(QUERY);
      assertThat(application.countInPlan(Comet.EXCHANGE)).isGreaterThan(5);
      assertThat(application.countInPlan("[ -]Exchange ")).isZero();
      assertThat(received.bytes())
          .isGreaterThan(application.gauge("blocks.shuffle.fetchedBytes"))
          .isGreaterThan(2 * MIB);
      assertThat(received.percent("rail0")).isBetween(15.0, 85.0);
      assertThat(application.stockTransferBytes()).isLessThan(MIB / 8);

      application.setForQueries("spark.comet.enabled", "false");
      assertThat(application.tpchAnswer(QUERY)).isEqualTo(answer);
      assertThat(application.countInPlan("[ -]Comet")).isZero();
      assertThat(application.failedTasks()).isZero();
    }
  }
}
