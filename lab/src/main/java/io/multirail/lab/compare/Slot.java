package io.multirail.lab.compare;

import io.multirail.lab.compare.Sample.Figure;

/** One measured stretch of {@code many-peers}. The two samples differ in their process alone. */
final class Slot {
  final Sample fetching;
  final Sample serving;
  final long dials;

  Slot(Sample fetching, Sample serving, long dials) {
    this.fetching = fetching;
    this.serving = serving;
    this.dials = dials;
  }

  double mbps() {
    return fetching.get(Figure.MBPS);
  }

  /** Of both ends. */
  double cpuSecondsPerGib() {
    return fetching.cpuSecondsPerGib() + serving.cpuSecondsPerGib();
  }
}
