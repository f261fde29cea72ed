package io.multirail.config;

import io.multirail.rail.RailKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;

/** The general settings, which docs/settings.md explains. See also {@link RailProperty}. */
public final class Keys {
  public static final String SPARK_PREFIX = "spark.shuffle.multirail.";
  public static final String HADOOP_PREFIX = "mapreduce.shuffle.multirail.";

  private static final List<Setting<?>> DECLARED = new ArrayList<>();
  public static final Setting<Set<RailKind>> KINDS =
      declareLive("kinds", "ib,roce,iwarp,tcp", Values::kinds);
  public static final Setting<List<RailPattern>> INCLUDE =
      declareLive("include", "", RailPattern::parseList);
  public static final Setting<List<RailPattern>> EXCLUDE =
      declareLive("exclude", "", RailPattern::parseList);
  public static final Setting<Double> MAX_SPEED_RATIO =
      declareLive("maxSpeedRatio", "10", Values::ratio);
  public static final Setting<List<Map.Entry<String, String>>> PAIRS =
      declareLive("pairs", "", Values::pairs);
  public static final Setting<Locality> LOCALITY =
      declareLive("locality", "prefer", Values.choice(Locality.class));
  public static final Setting<SchedulerKind> SCHEDULER =
      declare("scheduler", "adaptive", Values.choice(SchedulerKind.class));
  public static final Setting<Integer> EAGER_LIMIT =
      declare("eagerLimit", "64k", Values.bytes("0", "1m").andThen(Math::toIntExact));
  public static final Setting<Integer> SLICE_SIZE =
      declare("sliceSize", "2m", Values.bytes("4k", "16m").andThen(Math::toIntExact));
  public static final Setting<Integer> TCP_LINKS =
      declareLive("tcp.links", "0", Values.integer(0, 64));
  public static final Setting<OptionalInt> TCP_TOS =
      declareLive("tcp.tos", "", Values::typeOfService);
  public static final Setting<PortRange> PORT_RANGE =
      declareLive("portRange", "any", PortRange::parse);
  public static final Setting<Integer> SERVICE_PORT =
      declare("servicePort", "0", Values.integer(0, 65_535));
  public static final Setting<Integer> METRICS_PORT =
      declare("metricsPort", "0", Values.integer(0, 65_535));
  public static final Setting<Integer> MAX_CONNECTIONS =
      declare("maxConnections", "0", Values.integer(0, 1_000_000));
  public static final Setting<Integer> MAX_OPEN_FILES =
      declare("maxOpenFiles", "0", Values.integer(0, 1_000_000));
  public static final Setting<Integer> DISK_THREADS =
      declare("diskThreads", "0", Values.integer(0, 4_096));
  public static final Setting<Integer> TCP_THREADS =
      declare("tcp.threads", "0", Values.integer(0, 1_024));
  public static final Setting<Duration> IDLE_TIMEOUT =
      declare("idleTimeout", "60s", Values::duration);
  public static final Setting<Duration> STALL_TIMEOUT =
      declare("stallTimeout", "1s", Values::duration);
  public static final Setting<Long> MAX_MEMORY =
      declare("maxMemory", "0", Values.bytes("0", "1024t"));
  public static final Setting<Long> RDMA_MAX_PINNED =
      declare("rdma.maxPinned", "0", Values.bytes("0", "1024t"));
  public static final Setting<Integer> RDMA_LINKS =
      declareLive("rdma.links", "0", Values.integer(0, 64));
  public static final Setting<Integer> RDMA_THREADS =
      declare("rdma.threads", "0", Values.integer(0, 64));
  public static final Setting<OptionalInt> RDMA_TOS =
      declare("rdma.tos", "", Values::typeOfService);
  public static final Setting<Long> RDMA_MAP_FROM =
      declare("rdma.mapFrom", "0", Values.bytes("0", "16m"));
  public static final Setting<RdmaBinding> RDMA_BINDING =
      declare("rdma.binding", "builtin", Values.choice(RdmaBinding.class));
  public static final Setting<Boolean> CHECKSUM = declare("checksum", "false", Values::bool);
  public static final Setting<Boolean> FALLBACK = declare("fallback", "true", Values::bool);
  public static final Setting<Boolean> SHUFFLE_ONLY = declare("shuffleOnly", "false", Values::bool);
  public static final Setting<Boolean> DRIVER_RAILS = declare("driverRails", "false", Values::bool);
  public static final Setting<WriterKind> WRITER =
      declare("writer", "lean", Values.choice(WriterKind.class));
  public static final Setting<String> HOST_FILE = declare("hostFile", "", Function.identity());
  public static final Setting<String> APPLICATION_FILE =
      declare("applicationFile", "", Function.identity());

  private Keys() {}

  private static <T> Setting<T> declare(
      String name, String defaultText, Function<String, T> parser) {
    return add(new Setting<>(name, defaultText, parser, false));
  }

  private static <T> Setting<T> declareLive(
      String name, String defaultText, Function<String, T> parser) {
    return add(new Setting<>(name, defaultText, parser, true));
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
