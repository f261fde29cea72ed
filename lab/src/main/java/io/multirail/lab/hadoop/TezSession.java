package io.multirail.lab.hadoop;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.multirail.lab.Command;
import io.multirail.lab.Project;
import io.multirail.lab.Running;
import io.multirail.lab.net.Lab;
import io.multirail.lab.tez.TezSessionMain;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;

/** A running {@link TezSessionMain}, which checks its own results. It ends with the lab. */
final class TezSession {
  static final String HOOK = "tez.task.attempt.hooks=io.multirail.hadoop.tez.MultirailTezHook";
  static final String RAILS_ONLY = "mapreduce.shuffle.multirail.fallback=false";

  private static final Duration LIMIT = Duration.ofMinutes(10);

  private final Running client;

  TezSession(YarnCluster cluster) {
    Lab lab = cluster.master().lab();
    client = cluster.client().args("io.multirail.lab.tez.TezSessionMain").start();
    lab.onClose(
        () -> {
          lab.save("tez-" + client.handle().pid() + ".log", client.output());
          client.close();
        });
  }

  /**
   * Adds Tez and the jobs' classes to what every node has. No consumer starts before its inputs are
   * whole.
   */
  static Site install(Site site) {
    String output =
        Command.of(Project.root().resolve("lab/fetch/tez-home")).output(Duration.ofMinutes(15));
    return site.install(Path.of(output.substring(output.lastIndexOf('\n') + 1), "jars/*"))
        .install(Project.root().resolve("lab/target/classes"))
        .set("tez.ignore.lib.uris", true)
        .set("tez.use.cluster.hadoop-libs", true)
        .set("tez.staging-dir", "${hadoop.tmp.dir}/tez")
        .set("tez.am.tez-ui.webservice.enable", false)
        .set("tez.dag.recovery.enabled", false)
        .set("tez.am.resource.memory.mb", 3072)
        .set("tez.am.am-rm.heartbeat.interval-ms.max", 100)
        .set("tez.am.launch.cmd-opts", YarnCluster.JVM_OPTIONS)
        .set("tez.task.launch.cmd-opts", YarnCluster.JVM_OPTIONS)
        .set("tez.shuffle-vertex-manager.min-src-fraction", 1)
        .set("tez.shuffle-vertex-manager.max-src-fraction", 1);
  }

  /** The job's counters by name, whatever their group. */
  Map<String, Long> run(Object... words) {
    start(words);
    return await();
  }

  void start(Object... words) {
    client.send(Stream.of(words).map(Object::toString).collect(joining(" ")));
  }

  Map<String, Long> await() {
    String answer = client.awaitLine(line -> line.startsWith(TezSessionMain.ANSWER), LIMIT);
    return Stream.of(answer.split(" ", -1))
        .skip(1)
        .map(counter -> counter.split("=", -1))
        .collect(toMap(pair -> pair[0], pair -> Long.parseLong(pair[1])));
  }
}
