package io.multirail.lab.verbs;

/** The CPU seconds that one GiB took, by the threads that spent them. */
public final class Cost {
  private static final double GBIT_PER_GIB = 8.589934592;

  /** Of the payload, on arrival. */
  public final double copiedShare;

  private final double fetchingPort;

  /** The thread that asks for blocks and frees them. */
  private final double fetchingTask;

  private final double servingPort;
  private final double servingDisk;

  /** The collector and the timers of both ends. */
  private final double other;

  /** The seconds come in the order of the fields. */
  Cost(double[] seconds, double copiedShare) {
    fetchingPort = seconds[0];
    fetchingTask = seconds[1];
    servingPort = seconds[2];
    servingDisk = seconds[3];
    other = seconds[4];
    this.copiedShare = copiedShare;
  }

  /** What cannot be told apart counts against both ends. */
  double fetching() {
    return fetchingPort + fetchingTask + other;
  }

  double serving() {
    return servingPort + servingDisk + other;
  }

  double gbpsPerFetchingThread() {
    return GBIT_PER_GIB / fetchingPort;
  }

  double gbpsPerServingThread() {
    return GBIT_PER_GIB / servingPort;
  }
}
