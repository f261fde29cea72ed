package io.multirail.rdma.pool;

import java.io.IOException;

/** Budgets as the transport would make them. */
public final class Budgets {
  private Budgets() {}

  public static PinBudget ofMemlock(long bytes, int pageBytes) throws IOException {
    return of(new PinLimit(bytes, 0, Long.MAX_VALUE), pageBytes);
  }

  public static PinBudget ofMaxPinned(long bytes) throws IOException {
    return of(new PinLimit(Memlock.UNLIMITED, bytes, Long.MAX_VALUE), 4096);
  }

  static PinBudget of(PinLimit limit, int pageBytes) throws IOException {
    return new PinBudget(limit, PinShares.of(limit.bytes), 1 << 20, pageBytes, change -> {});
  }
}
