package io.multirail.lab.hadoop;

import io.multirail.lab.Project;
import io.multirail.lab.net.Fabric;
import java.nio.file.Path;
import java.util.Map;

/** MapReduce with Multirail, as the tests and the benchmark set it up. */
final class Deployments {
  private Deployments() {}

  /** The jar and the templates, as docs/mapreduce.md has an operator install them. */
  static Site site() {
    return site(Project.hadoopJar());
  }

  static Site site(Path jar) {
    return new Site(Site.HADOOP_VERSION)
        .install(jar)
        .template("yarn-site.xml")
        .template("mapred-site.xml")
        .set("yarn.nodemanager.aux-services", "mapreduce_shuffle")
        .set("mapreduce.job.reduce.slowstart.completedmaps", 1);
  }

  /**
   * Maps run on the first worker and all else on the second, so the whole shuffle crosses the
   * rails: only the first has the cores that a map asks for, and only the second the memory.
   */
  static YarnCluster mapsApartFromReducer(Fabric fabric, Site site) {
    site.set("mapreduce.map.cpu.vcores", 4)
        .set("mapreduce.reduce.memory.mb", 3072)
        .set("yarn.app.mapreduce.am.resource.mb", 3072);
    return YarnCluster.distributed(
        fabric.master(),
        Map.of(
            fabric.workers().get(0),
            offering(8, 2048),
            fabric.workers().get(1),
            offering(3, 16_384)),
        site);
  }

  private static Map<String, String> offering(int cores, int megabytes) {
    return Map.of(
        "yarn.nodemanager.resource.cpu-vcores", Integer.toString(cores),
        "yarn.nodemanager.resource.memory-mb", Integer.toString(megabytes));
  }
}
