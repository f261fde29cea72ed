package io.multirail.spark.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.multirail.spark.MultirailShuffleManager;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.storage.StorageLevel;

/**
 * The application that the lab's Spark tests submit. Starting Spark is most of their cost, so it
 * stays up, runs each check that its standard input names, and answers with a line of facts.
 */
public final class CheckRunner {
  private CheckRunner() {}

  public static void main(String[] args) throws Exception {
    SparkConf conf = new SparkConf().setAppName("Multirail checks");
    try (AutoCloseable service = LoopbackShuffleService.startIfEnabled(conf);
        JavaSparkContext spark = new JavaSparkContext(conf)) {
      Meter meter = new Meter(spark);
      Map<String, Callable<Object>> checks = checks(spark);
      BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String name = in.readLine(); name != null; name = in.readLine()) {
        Map<String, Object> facts = new LinkedHashMap<>();
        meter.reset();
        try {
          facts.put("result", checks.get(name).call());
        } catch (Exception e) {
          e.printStackTrace();
          facts.put("error", e);
        }
        meter.addTo(facts);
        System.out.println(
            facts.entrySet().stream()
                .map(fact -> fact.toString().replaceAll("\\s+", " "))
                .collect(Collectors.joining("\t", "FACTS\t", "")));
      }
    }
  }

  private static Map<String, Callable<Object>> checks(JavaSparkContext spark) {
    Map<String, Callable<Object>> checks = new LinkedHashMap<>();
    checks.put("rdd", () -> Workloads.rdd(spark));
    checks.put("large", () -> Workloads.large(spark));
    checks.put("sql", () -> Workloads.sql());
    checks.put("batched", () -> Workloads.coalesced(true));
    checks.put("unbatched", () -> Workloads.coalesced(false));
    checks.put("skew", () -> Workloads.skewedJoin());
    checks.put("shapes", () -> WriterJobs.shapes(spark));
    checks.put("underPressure", () -> WriterJobs.underPressure(spark));
    checks.put("retried", () -> WriterJobs.retried(spark));
    checks.put("fullDisk", () -> WriterJobs.fullDisk(spark));
    checks.put("rowStatistics", WriterJobs::rowStatistics);
    checks.put("temporaryFiles", WriterJobs::temporaryFiles);
    checks.put("filesAfterCleaning", WriterJobs::filesAfterCleaning);
    checks.put("writers", () -> MultirailShuffleManager.totals().summary());
    checks.put("cached", () -> StoredBlockJobs.cached(spark, StorageLevel.MEMORY_ONLY()));
    checks.put("crowdedCache", () -> StoredBlockJobs.heapAddedByReaders(spark));
    checks.put("cacheToDisk", () -> StoredBlockJobs.bytesWrittenToFetch(spark));

    checks.put("broadcast", () -> StoredBlockJobs.broadcast(spark));
    checks.put("taskResult", () -> StoredBlockJobs.taskResult(spark));
    checks.put("briefedShuffles", () -> BriefingJobs.shufflesKnownAhead(spark));
    checks.put("briefedBroadcasts", () -> BriefingJobs.broadcastsByRpc(spark));
    checks.put("replicas", () -> UploadJobs.replicas(spark));
    checks.put("handOver", () -> UploadJobs.handOver(spark));
    checks.put("corrupt", () -> Mishaps.corruptMapOutput(spark));
    checks.put("decommission", () -> Mishaps.decommissionMapper(spark));
    checks.put("freeze", () -> Mishaps.freezeMapper(spark));
    checks.put("cancel", () -> Mishaps.abandonFetches(spark));
    checks.put("nativeLibraries", () -> Inspections.nativeLibraries(spark));
    checks.put("executorMetrics", () -> Inspections.executorMetrics(spark));
    checks.put("ui", () -> spark.sc().uiWebUrl().get());
    checks.put("fleet", () -> Inspections.reportAnImaginaryFleet());
    checks.put("refusals", () -> Visitor.askForWhatIsNotGiven(spark));
    checks.put("certificate", () -> Visitor.certificateSubject(spark));
    return checks;
  }
}
