package io.multirail.lab.compare;

import static java.util.stream.Collectors.toList;

import io.multirail.lab.cluster.Shuffle;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * A read of a shuffle of 256 MiB from a cold disk, and how many times stock's speed it is to reach.
 */
enum ColdRead {
  SMALL(32, Order.NEARLY_IN_TURN, false, 3),
  LARGE(256, Order.ANY, false, 2),
  ANY_ORDER(32, Order.ANY, false, 0.95),
  EIGHTH(32, Order.EVERY_EIGHTH, false, 0.95),
  CAPPED(32, Order.NEARLY_IN_TURN, true, 0.95),
  CAPPED_ANY_ORDER(32, Order.ANY, true, 0.95),
  CAPPED_EIGHTH(32, Order.EVERY_EIGHTH, true, 0.95);

  /** Two task slots would ask in the files' order, which no real disk sees. */
  private enum Order {
    NEARLY_IN_TURN,
    ANY,
    EVERY_EIGHTH
  }

  static final int READS_PER_SECOND = 400;
  private static final int SHUFFLE_KIB = 256 << 10;
  private static final int MAPS = 32;
  private static final int PLACES_OUT_OF_TURN = 32;

  /** A cloud volume's 125 MiB/s at 3,000 reads, scaled to these reads. */
  private static final long CAPPED_BYTES_PER_SECOND = (125L << 20) * READS_PER_SECOND / 3000;

  final double target;
  private final int blockKib;
  private final Order order;
  private final boolean capped;

  ColdRead(int blockKib, Order order, boolean capped, double target) {
    this.blockKib = blockKib;
    this.order = order;
    this.capped = capped;
    this.target = target;
  }

  Shuffle shuffle() {
    return Shuffle.of(MAPS, allReducers(), blockKib << 10);
  }

  /** 0 is no limit. */
  long bytesPerSecond() {
    return capped ? CAPPED_BYTES_PER_SECOND : 0;
  }

  int blocks() {
    return MAPS * reducers(0).size();
  }

  /** In the order in which they start. */
  List<Integer> reducers(long seed) {
    Random random = new Random(seed);
    int spread = order == Order.ANY ? 1 << 24 : PLACES_OUT_OF_TURN;
    int[] place =
        IntStream.range(0, allReducers())
            .map(reducer -> reducer + random.nextInt(spread))
            .toArray();
    return IntStream.range(0, place.length)
        .filter(reducer -> order != Order.EVERY_EIGHTH || reducer % 8 == 0)
        .boxed()
        .sorted(Comparator.comparingInt(reducer -> place[reducer]))
        .collect(toList());
  }

  private int allReducers() {
    return SHUFFLE_KIB / MAPS / blockKib;
  }

  /** Its name on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
