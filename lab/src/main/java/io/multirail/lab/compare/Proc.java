package io.multirail.lab.compare;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toList;

import io.multirail.lab.LabException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the kernel tells of a process under {@code /proc}. */
final class Proc {
  private static final Pattern MAPPING = Pattern.compile("([0-9a-f]+)-[0-9a-f]+ ");

  /** For compressed pointers HotSpot puts a small heap here, far below all else that it maps. */
  private static final long HEAP_FLOOR = 2L << 30;

  private static final long HEAP_CEILING = 32L << 30;
  private static final String RESET_PEAK = "5";

  private Proc() {}

  /** Since the process's start, or the last {@link #resetPeak}. */
  static double peakResidentMib(ProcessHandle process) {
    return read(process, "status").stream()
        .filter(line -> line.startsWith("VmHWM:"))
        .mapToDouble(Proc::mib)
        .findFirst()
        .orElseThrow(() -> new LabException("Process " + process + " has died"));
  }

  /** Lowers the peak to what is resident now. */
  static void resetPeak(ProcessHandle process) {
    try {
      Files.writeString(file(process, "clear_refs"), RESET_PEAK);
    } catch (IOException e) {
      throw new LabException("Cannot reset the peak memory of process " + process, e);
    }
  }

  /** What is resident now outside a JVM's heap; NaN if the heap is not at its usual place. */
  static double outsideHeapMib(ProcessHandle jvm) {
    return outsideHeapMib(read(jvm, "smaps"));
  }

  static double outsideHeapMib(List<String> smaps) {
    boolean foundHeap = false;
    boolean inHeap = false;
    double mib = 0;
    for (String line : smaps) {
      Matcher mapping = MAPPING.matcher(line);
      if (mapping.lookingAt()) {
        long start = Long.parseUnsignedLong(mapping.group(1), 16);
        inHeap = start >= HEAP_FLOOR && start < HEAP_CEILING;
        foundHeap |= inHeap;
      } else if (!inHeap && line.startsWith("Rss:")) {
        mib += mib(line);
      }
    }
    return foundHeap ? mib : Double.NaN;
  }

  /** The TCP connections that have been dialled so far from the process's host. */
  static long dials(ProcessHandle process) {
    List<List<String>> namesAndValues =
        read(process, "net/snmp").stream()
            .filter(line -> line.startsWith("Tcp:"))
            .map(line -> List.of(line.split(" ", -1)))
            .collect(toList());
    return Long.parseLong(namesAndValues.get(1).get(namesAndValues.get(0).indexOf("ActiveOpens")));
  }

  private static double mib(String lineInKib) {
    return Long.parseLong(lineInKib.split("\\s+", -1)[1]) / 1024.0;
  }

  private static List<String> read(ProcessHandle process, String name) {
    try {
      return Files.readAllLines(file(process, name), ISO_8859_1);
    } catch (IOException e) {
      throw new LabException("Cannot read " + file(process, name), e);
    }
  }

  private static Path file(ProcessHandle process, String name) {
    return Path.of("/proc", Long.toString(process.pid()), name);
  }
}
