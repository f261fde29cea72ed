package io.multirail.config;

import io.multirail.rail.RailKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;

/** Every setting, declared once. Those of a kind or a rail are in {@link RailProperty}. */
public final class Keys {
  public static final String SPARK_PREFIX = "spark.shuffle.multirail.";
  public static final String HADOOP_PREFIX = "mapreduce.shuffle.multirail.";

  private static final List<Setting<?>> DECLARED = new ArrayList<>();

  public static final Setting<Set<RailKind>> KINDS =
      declareLive(
          "kinds",
          "ib,roce,iwarp,tcp",
          Values::kinds,
          "Kinds of rail allowed. A leading `^` negates the whole list: `^tcp`.");

  public static final Setting<List<RailPattern>> INCLUDE =
      declareLive(
          "include",
          "",
          RailPattern::parseList,
          "Use only these: interface names, globs, addresses, CIDR ranges, `device` or"
              + " `device:port`. Loopback, link-local addresses, tunnels and host-only bridges are"
              + " used only if included, or if Spark's or Hadoop's own address is there. Naming a port"
              + " also allows it where it is [held back](security.md#the-jobs-protection).");

  public static final Setting<List<RailPattern>> EXCLUDE =
      declareLive(
          "exclude",
          "",
          RailPattern::parseList,
          "Never use these. Written like `include`, and applied after it.");

  public static final Setting<Double> MAX_SPEED_RATIO =
      declareLive(
          "maxSpeedRatio",
          "10",
          Values::ratio,
          "A rail whose detected speed is more than this many times below its tier's best stands"
              + " by. Never applies to an unknown speed, or to a rail whose bandwidth or"
              + " exclusivity is stated.");

  public static final Setting<List<Map.Entry<String, String>>> PAIRS =
      declareLive(
          "pairs",
          "",
          Values::pairs,
          "Forces the wiring: `mlx4_0:1=mlx4_0:2,eth1=eth2`. Like a cable, a pair holds in both"
              + " directions. A port named here pairs only as stated; the others pair as usual.");

  public static final Setting<Locality> LOCALITY =
      declareLive(
          "locality",
          "prefer",
          Values.choice(Locality.class),
          "`prefer`: a process pinned to CPUs uses every card, and its nearest for small"
              + " transfers. `nearest`: it uses only its nearest cards. `rotate`: each executor of"
              + " a host gets a card of its own. `ignore`: NUMA plays no part.");

  public static final Setting<SchedulerKind> SCHEDULER =
      declare(
          "scheduler",
          "adaptive",
          Values.choice(SchedulerKind.class),
          "`adaptive` follows the measured rate of each path. `weighted` holds the shares to the"
              + " bandwidths.");

  public static final Setting<Integer> EAGER_LIMIT =
      declare(
          "eagerLimit",
          "64k",
          Values.bytes("0", "1m").andThen(Math::toIntExact),
          "A batch of blocks up to this size comes with the first reply; a larger one is sliced. 0"
              + " to `1m`. Unless stated, it grows to `1m` with the number of peers.");

  public static final Setting<Integer> SLICE_SIZE =
      declare(
          "sliceSize",
          "2m",
          Values.bytes("4k", "16m").andThen(Math::toIntExact),
          "The largest slice, `4k` to `16m`. Two ends that differ agree on the smaller.");

  public static final Setting<Integer> TCP_LINKS =
      declareLive(
          "tcp.links",
          "0",
          Values.integer(0, 64),
          "Connections per TCP path, up to 64. 0 chooses by the port's speed and bonding.");

  public static final Setting<OptionalInt> TCP_TOS =
      declareLive(
          "tcp.tos",
          "",
          Values::typeOfService,
          "The IP type-of-service byte of TCP rails, 0 to 255: four times the DSCP. Linux keeps"
              + " the lowest two bits for ECN. Unset leaves the host's default.");
  public static final Setting<PortRange> PORT_RANGE =
      declareLive(
          "portRange",
          "any",
          PortRange::parse,
          "Ports to listen on, for firewalls: `7400-7431`. Allow one for each executor of a host.");

  public static final Setting<Integer> SERVICE_PORT =
      declare(
          "servicePort",
          "0",
          Values.integer(0, 65_535),
          "Where a node's shuffle service tells clients about its rails; the same for services and"
              + " jobs. 0 is the stock shuffle port plus 1, with plus 1013 as a spare.");

  public static final Setting<Integer> MAX_CONNECTIONS =
      declare(
          "maxConnections",
          "0",
          Values.integer(0, 1_000_000),
          "Outgoing connections per process; the server accepts four times as many. 0 allows each a"
              + " quarter of the process's descriptors.");

  public static final Setting<Integer> MAX_OPEN_FILES =
      declare(
          "maxOpenFiles",
          "0",
          Values.integer(0, 1_000_000),
          "Served files that a process keeps open; never fewer than 256. 0 is an eighth of its"
              + " descriptors, at most 8,192.");

  public static final Setting<Integer> DISK_THREADS =
      declare(
          "diskThreads",
          "0",
          Values.integer(0, 4_096),
          "Threads that read served files. 0 is two for each core, from 8 to 256.");

  public static final Setting<Integer> TCP_THREADS =
      declare(
          "tcp.threads",
          "0",
          Values.integer(0, 1_024),
          "Threads that drive TCP connections. 0 is one for each core up to 16, and half of the"
              + " cores on larger hosts, at most 64.");

  public static final Setting<Duration> IDLE_TIMEOUT =
      declare("idleTimeout", "60s", Values::duration, "A connection unused this long is closed.");

  public static final Setting<Duration> STALL_TIMEOUT =
      declare(
          "stallTimeout",
          "1s",
          Values::duration,
          "Silence after which a path's slices go to other paths.");

  public static final Setting<Long> MAX_MEMORY =
      declare(
          "maxMemory",
          "0",
          Values.bytes("0", "1024t"),
          "Direct memory for blocks, per process; beyond it they spill to files. 0 is half of the"
              + " container's overhead and then an eighth of the heap, or without a container half"
              + " the JVM's direct-memory limit.");

  public static final Setting<Long> RDMA_MAX_PINNED =
      declare(
          "rdma.maxPinned",
          "0",
          Values.bytes("0", "1024t"),
          "Memory registered with RDMA devices, per process. 0 is what `memlock` allows: `256m`"
              + " for buffers, and more for blocks that stay where they arrived.");

  public static final Setting<Integer> RDMA_LINKS =
      declareLive(
          "rdma.links",
          "0",
          Values.integer(0, 64),
          "Queue pairs per RDMA path, up to 64. 0 is one for each 50 Gbit/s of the port, at most 4, and more on a bond.");
  public static final Setting<Integer> RDMA_THREADS =
      declare(
          "rdma.threads",
          "0",
          Values.integer(0, 64),
          "Threads that move data on each RDMA port. 0 is one for each 50 Gbit/s, at most 8 and one for each core.");
  public static final Setting<OptionalInt> RDMA_TOS =
      declare(
          "rdma.tos",
          "",
          Values::typeOfService,
          "The type-of-service byte of RDMA rails, 0 to 255, as UCX and NCCL take it. Many lossless RoCE"
              + " networks expect 106. Unset leaves the host's default.");
  public static final Setting<Long> RDMA_MAP_FROM =
      declare(
          "rdma.mapFrom",
          "0",
          Values.bytes("0", "16m"),
          "A range of a served file of this size or more is mapped and sent from the page cache,"
              + " without a copy. Try `1m`. 0 maps nothing.");
  public static final Setting<RdmaBinding> RDMA_BINDING =
      declare(
          "rdma.binding",
          "builtin",
          Values.choice(RdmaBinding.class),
          "`builtin`, or `disni` where `libdisni` is on `java.library.path`.");

  public static final Setting<Boolean> CHECKSUM =
      declare(
          "checksum",
          "false",
          Values::bool,
          "Check each slice with CRC32C. Both ends then read every byte once more.");

  public static final Setting<Boolean> FALLBACK =
      declare(
          "fallback",
          "true",
          Values::bool,
          "Use Spark's (or Hadoop's) own transfer when no rail serves a peer; `false` fails the"
              + " fetch instead. Push-merged shuffles always use Spark's.");

  public static final Setting<Boolean> SHUFFLE_ONLY =
      declare(
          "shuffleOnly",
          "false",
          Values::bool,
          "Spark only. Leave broadcasts, cached blocks and task results to Spark's own transfer.");

  public static final Setting<Boolean> DRIVER_RAILS =
      declare(
          "driverRails",
          "false",
          Values::bool,
          "Spark only. The driver opens rails too, for its broadcasts and for large task results."
              + " It has no effect with `shuffleOnly`.");

  public static final Setting<String> HOST_FILE =
      declare(
          "hostFile",
          "",
          Function.identity(),
          "A file of these settings that each host reads for itself, and again when it changes. A"
              + " host without the file logs that and uses the job's settings.");
  public static final Setting<String> APPLICATION_FILE =
      declare(
          "applicationFile",
          "",
          Function.identity(),
          "Spark only. A file of live settings on the driver's host. Whenever it changes, the"
              + " driver hands it to all executors.");

  private Keys() {}

  private static <T> Setting<T> declare(
      String name, String defaultText, Function<String, T> parser, String doc) {
    return add(new Setting<>(name, defaultText, parser, doc, false));
  }

  private static <T> Setting<T> declareLive(
      String name, String defaultText, Function<String, T> parser, String doc) {
    return add(new Setting<>(name, defaultText, parser, doc, true));
  }

  private static <T> Setting<T> add(Setting<T> setting) {
    DECLARED.add(setting);
    return setting;
  }

  /** A line for spark-defaults.conf, where a bare colon would end the key. */
  public static String sparkLine(String key, Object value) {
    return SPARK_PREFIX + key.replace(":", "\\:") + "=" + value;
  }

  /** The settings above, in the order of the reference page. */
  public static List<Setting<?>> general() {
    return List.copyOf(DECLARED);
  }
}
