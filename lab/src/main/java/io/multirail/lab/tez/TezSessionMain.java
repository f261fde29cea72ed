package io.multirail.lab.tez;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.tez.client.TezClient;
import org.apache.tez.common.counters.CounterGroup;
import org.apache.tez.common.counters.TezCounter;
import org.apache.tez.dag.api.DAG;
import org.apache.tez.dag.api.TezConfiguration;
import org.apache.tez.dag.api.client.DAGClient;
import org.apache.tez.dag.api.client.DAGStatus;
import org.apache.tez.dag.api.client.StatusGetOpts;

/**
 * A Tez session that runs one job for each line of its input, and answers with the job's counters.
 * It exits at a failed job or a wrong result.
 *
 * <pre>
 * sort MEGABYTES PRODUCERS KEY=VALUE...
 * join MEGABYTES PRODUCERS KEY=VALUE...
 * ask HOST OUTPUT KEY=VALUE...
 * </pre>
 */
public final class TezSessionMain {
  public static final String ANSWER = "COUNTERS ";

  private TezSessionMain() {}

  public static void main(String[] args) throws Exception {
    TezConfiguration conf = new TezConfiguration(new YarnConfiguration());
    TezClient session = TezClient.create("lab", conf, true);
    session.start();
    try {
      BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      int jobs = 0;
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        Map<String, Long> counters = run(session, conf, line.split(" ", -1), "job" + ++jobs);
        System.out.println(
            counters.entrySet().stream().map(Object::toString).collect(joining(" ", ANSWER, "")));
      }
    } finally {
      session.stop();
    }
  }

  private static Map<String, Long> run(
      TezClient session, TezConfiguration conf, String[] words, String name) throws Exception {
    if (words[0].equals("ask")) {
      return run(session, Graphs.ask(name, words[1], words[2]), words);
    }
    Graphs graphs = new Graphs(conf, Integer.parseInt(words[1]), Integer.parseInt(words[2]));
    boolean joined = words[0].equals("join");
    Map<String, Long> counters =
        run(session, joined ? graphs.join(name) : graphs.sort(name), words);
    if (counters.getOrDefault(Graphs.SUM, 0L) != graphs.expectedSum(joined)) {
      throw new IllegalStateException("Wrong result: " + counters);
    }
    return counters;
  }

  private static Map<String, Long> run(TezClient session, DAG job, String[] words)
      throws Exception {
    Stream.of(words)
        .skip(3)
        .map(word -> word.split("=", 2))
        .forEach(pair -> job.setConf(pair[0], pair[1]));
    session.waitTillReady();
    try (DAGClient running = session.submitDAG(job)) {
      running.waitForCompletion();
      DAGStatus status = running.getDAGStatus(Set.of(StatusGetOpts.GET_COUNTERS));
      if (status.getState() != DAGStatus.State.SUCCEEDED) {
        throw new IllegalStateException("The job failed: " + status.getDiagnostics());
      }
      Map<String, Long> counters = new TreeMap<>();
      for (CounterGroup group : status.getDAGCounters()) {
        for (TezCounter counter : group) {
          counters.put(counter.getName(), counter.getValue());
        }
      }
      return counters;
    }
  }
}
