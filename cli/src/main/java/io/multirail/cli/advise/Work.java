package io.multirail.cli.advise;

import java.util.HashSet;
import java.util.Set;

/** The tasks of one stage, or of stages that ran side by side, and what more bandwidth would do. */
final class Work {
  private final Set<String> hosts = new HashSet<>();
  private long startMillis = Long.MAX_VALUE;
  private long endMillis;
  private long taskMillis;
  private long waitMillis;
  private long remoteBytes;

  void addTask(
      String host, long launchMillis, long finishMillis, long fetchWaitMillis, long bytes) {
    if (launchMillis <= 0 || finishMillis < launchMillis) {
      return;
    }
    startMillis = Math.min(startMillis, launchMillis);
    endMillis = Math.max(endMillis, finishMillis);
    taskMillis += finishMillis - launchMillis;
    if (bytes > 0) {
      hosts.add(host);
      waitMillis += Math.min(fetchWaitMillis, finishMillis - launchMillis);
      remoteBytes += bytes;
    }
  }

  double seconds() {
    return taskMillis == 0 ? 0 : (double) (endMillis - startMillis) / 1000;
  }

  long remoteBytes() {
    return remoteBytes;
  }

  /** The part of the tasks' time in which they waited for other hosts' blocks. */
  double waitShare() {
    return (double) waitMillis / (double) Math.max(1, taskMillis);
  }

  /** What each fetching host received, over the whole time. */
  double mbpsPerHost() {
    return remoteBytes == 0
        ? 0
        : (double) remoteBytes * 8e-6 / hosts.size() / Math.max(1e-3, seconds());
  }

  /**
   * At worst only the waits shrink. At best the transfer hides behind the computing, as far as that
   * lasts. Tasks overlap the two in part, so this is the mean.
   *
   * @param wireMbps a host's speed in the run, or 0 if unknown. Longer waits than it explains are
   *     the disks'
   */
  double secondsSaved(int wires, double wireMbps) {
    double busyShare = wireMbps > 0 ? Math.min(1, mbpsPerHost() / wireMbps) : 1;
    double waiting = Math.min(waitShare(), busyShare);
    double least = waiting * (1 - 1.0 / wires);
    double most = Math.min(waiting, busyShare * (1 - 1.0 / wires));
    return seconds() * (least + most) / 2;
  }
}
