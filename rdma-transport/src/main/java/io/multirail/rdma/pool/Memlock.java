package io.multirail.rdma.pool;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** How much memory the kernel lets a process pin. */
public final class Memlock {
  public static final long UNLIMITED = Long.MAX_VALUE;

  private static final long CAP_IPC_LOCK = 1L << 14;

  private Memlock() {}

  /** The soft limit in bytes, unless the process is exempt; {@code process} is its /proc folder. */
  public static long of(Path process) throws IOException {
    // Only a capability in the first user namespace counts, and only there do all ids map.
    Path idMap = process.resolve("uid_map");
    boolean firstNamespace = !Files.exists(idMap) || Files.readString(idMap).contains("4294967295");
    long capabilities = Long.parseUnsignedLong(field(process.resolve("status"), "CapEff:"), 16);
    String limit = field(process.resolve("limits"), "Max locked memory");
    boolean exempt = firstNamespace && (capabilities & CAP_IPC_LOCK) != 0;
    return exempt || limit.equals("unlimited") ? UNLIMITED : Long.parseLong(limit);
  }

  /** The unit in which the kernel pins. */
  public static int pageBytes(Path process) throws IOException {
    return Integer.parseInt(field(process.resolve("smaps"), "MMUPageSize:")) << 10;
  }

  private static String field(Path file, String label) throws IOException {
    try (var lines = Files.lines(file, StandardCharsets.ISO_8859_1)) {
      return lines
          .filter(line -> line.startsWith(label))
          .map(line -> line.substring(label.length()).strip().split("\\s+", 2)[0])
          .findFirst()
          .orElseThrow(() -> new IOException(file + " has no line for " + label));
    }
  }
}
