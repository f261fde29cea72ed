package io.multirail.fetch.connection;

import io.multirail.config.EngineOptions;

/**
 * How long one connection has owed an answer without sending a byte. It counts the watchdog's ticks
 * and not time, so a pause of our own process, however long, counts as one tick.
 */
public final class Silence {

  private static final int TICKS_TO_SUSPECT = 4;

  /** Several, since a peer that wakes from a pause answers on one path a little before another. */
  private static final int WITNESSES_TO_CONDEMN = 4;

  /** After a pause of the fabric each queue pair goes on by its own timer, of over five ticks. */
  private static final int WITNESSES_OVER_VERBS = 7;

  /** A card's timer may run twice as long as it was set, and a busy host delays it further. */
  private static final int WITNESSES_AFTER_PAUSE_OVER_VERBS = 15;

  private final int fewestWitnesses;
  private final int mostWitnesses;
  private int silentTicks;
  private int witnessedTicks;

  /** In these the whole peer was silent. Each asks for one more witness. */
  private int pausedTicks;

  Silence(boolean overVerbs) {
    fewestWitnesses = overVerbs ? WITNESSES_OVER_VERBS : WITNESSES_TO_CONDEMN;
    mostWitnesses = overVerbs ? WITNESSES_AFTER_PAUSE_OVER_VERBS : WITNESSES_TO_CONDEMN;
  }

  /**
   * Counts one tick.
   *
   * @param silent an answer is owed, and no byte came since the last tick
   * @param otherAnswered bytes came from the same peer on another connection
   */
  public void tick(boolean silent, boolean otherAnswered) {
    if (!silent) {
      reset();
      return;
    }
    if (isSuspect() && otherAnswered) {
      witnessedTicks++;
    } else if (isSuspect() && witnessedTicks == 0) {
      pausedTicks++;
    }
    silentTicks++;
  }

  public void reset() {
    silentTicks = 0;
    witnessedTicks = 0;
    pausedTicks = 0;
  }

  /** Time to ping every path to the peer. */
  public boolean isSuspect() {
    return silentTicks >= TICKS_TO_SUSPECT;
  }

  public boolean hasLasted(int stallTimeouts) {
    return silentTicks >= stallTimeouts * EngineOptions.TICKS_PER_STALL_TIMEOUT;
  }

  /** The peer is known to be running, so the path is to blame. */
  public boolean isWitnessed() {
    return witnessedTicks >= Math.min(mostWitnesses, fewestWitnesses + pausedTicks);
  }
}
