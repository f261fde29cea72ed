package io.multirail.host;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.toUnmodifiableList;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The host's NUMA nodes, seen from the CPUs that the process may run on. */
public final class Numa {
  private static final Pattern CPU_RANGE = Pattern.compile("(\\d{1,5})(?:-(\\d{1,5}))?");
  private static final int LOCAL_DISTANCE = 10;
  private static final int REMOTE_DISTANCE = 20;

  private final Folder folder;
  private final List<Integer> nodes;
  private final List<Integer> pinnedTo = new ArrayList<>();

  Numa(Folder folder, String allowedCpus) {
    this.folder = folder;
    nodes =
        folder.children().stream()
            .filter(name -> name.matches("node\\d{1,4}"))
            .map(name -> Integer.valueOf(name.substring("node".length())))
            .sorted(comparingInt(node -> node))
            .collect(toUnmodifiableList());
    BitSet allowed = cpus(allowedCpus);
    boolean everywhere = true;
    for (int node : nodes) {
      BitSet cpus = cpus(folder.text("node" + node + "/cpulist"));
      if (cpus.intersects(allowed)) {
        pinnedTo.add(node);
      } else if (!cpus.isEmpty()) {
        everywhere = false;
      }
    }
    if (everywhere) {
      pinnedTo.clear();
    }
  }

  /** The nodes that the process is confined to; empty if it can run on all. */
  public List<Integer> pinnedTo() {
    return List.copyOf(pinnedTo);
  }

  /** The kernel's distance from the process to a node. All are local to an unpinned process. */
  public int distanceTo(int node) {
    return pinnedTo.stream().mapToInt(from -> distance(from, node)).min().orElse(LOCAL_DISTANCE);
  }

  private int distance(int from, int to) {
    List<String> row = folder.words("node" + from + "/distance");
    int column = nodes.indexOf(to);
    if (column >= 0 && column < row.size() && row.get(column).matches("\\d{1,4}")) {
      return Integer.parseInt(row.get(column));
    }
    return from == to ? LOCAL_DISTANCE : REMOTE_DISTANCE;
  }

  private static BitSet cpus(String list) {
    BitSet cpus = new BitSet();
    for (Matcher range = CPU_RANGE.matcher(list); range.find(); ) {
      int first = Integer.parseInt(range.group(1));
      int last = range.group(2) == null ? first : Integer.parseInt(range.group(2));
      cpus.set(first, Math.max(first, last) + 1);
    }
    return cpus;
  }
}
