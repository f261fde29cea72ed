package io.multirail.cli.advise;

/** How hard tasks pressed on the wires for a time, and so what more wires would do. Immutable. */
final class Load {
  private final double waitShare;
  private final double busyShare;

  /**
   * @param waitShare the part of the tasks' time in which they waited for other hosts' blocks
   * @param wireMbps a host's speed in the run, or 0 if unknown. Longer waits than it explains are
   *     the disks'
   */
  Load(double waitShare, double mbpsPerHost, double wireMbps) {
    this.waitShare = Math.max(0, waitShare);
    busyShare = wireMbps > 0 ? Math.max(0, Math.min(1, mbpsPerHost / wireMbps)) : 1;
  }

  /**
   * At worst only the waits shrink. At best the transfer hides behind the computing, as far as that
   * lasts. Tasks overlap the two in part, so this is the mean.
   */
  double shareSaved(int wires) {
    double waiting = Math.min(waitShare, busyShare);
    double least = waiting * (1 - 1.0 / wires);
    double most = Math.min(waiting, busyShare * (1 - 1.0 / wires));
    return (least + most) / 2;
  }

  double shareForDisks() {
    return Math.max(0, waitShare - busyShare);
  }
}
