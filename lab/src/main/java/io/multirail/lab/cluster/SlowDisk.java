package io.multirail.lab.cluster;

import io.multirail.lab.Await;
import io.multirail.lab.Command;
import io.multirail.lab.LabException;
import io.multirail.lab.net.Host;
import io.multirail.lab.net.Lab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * A disk for one host's shuffle files: ext4 on a loop device in the lab's memory. Control groups of
 * its own limit the reads and the page cache of the processes that it is given. It ends with the
 * lab.
 */
public final class SlowDisk {
  private static final Duration LIMIT = Duration.ofMinutes(1);
  private static final Path GROUPS = Path.of("/sys/fs/cgroup");
  private static final long FOLLOW_MILLIS = 20;
  private static final int SECTOR_BYTES = 512;

  private final Host host;
  private final Path folder;
  private final String device;
  private final Path readGroup;
  private final Path memoryGroup;
  private final long cacheBytes;

  /** Before Spark starts on the host. */
  public SlowDisk(Host host, int sizeMib, long cacheBytes) {
    this.host = host;
    this.cacheBytes = cacheBytes;
    Lab lab = host.lab();
    String name = "multirail-" + lab.directory().getFileName() + "-" + host.name();
    readGroup = newGroup(lab, "blkio", name);
    memoryGroup = newGroup(lab, "memory", name);
    folder = host.shuffleFolder();
    Path image = lab.scratch().resolve(host.name() + ".disk");
    // Filled now, so that the image's pages never count as the cache of those who use the disk.
    run("fallocate", "-l", sizeMib + "M", image);
    run("mkfs.ext4", "-q", "-O", "^has_journal", "-E", "nodiscard,lazy_itable_init=0", image);
    run("mkdir", "-p", folder);
    run("mount", "-o", "loop,noatime", image, folder);
    device = run("findmnt", "-no", "MAJ:MIN", folder).strip();
    // A process that outgrows the limit then waits for the next one, and is not killed.
    write(memoryGroup.resolve("memory.oom_control"), 1);
    ScheduledExecutorService follower = Executors.newSingleThreadScheduledExecutor();
    Future<?> unused =
        follower.scheduleWithFixedDelay(this::followHeaps, 0, FOLLOW_MILLIS, TimeUnit.MILLISECONDS);
    lab.onClose(follower::shutdown);
  }

  /** Only a process that the lab has started. */
  public void confine(ProcessHandle process) {
    write(readGroup.resolve("cgroup.procs"), process.pid());
    write(memoryGroup.resolve("cgroup.procs"), process.pid());
  }

  /** 0 is no limit. */
  public void throttle(int readsPerSecond, long bytesPerSecond) {
    write(readGroup.resolve("blkio.throttle.read_iops_device"), device + " " + readsPerSecond);
    write(readGroup.resolve("blkio.throttle.read_bps_device"), device + " " + bytesPerSecond);
  }

  /** Takes the shuffle's data files out of the page cache. */
  public void chill() {
    run("sync", "-f", folder);
    onDataFiles("dd", "if={}", "iflag=nocache", "count=0", "status=none", ";");
  }

  /** As to a service, whose users' files they are: it cannot write them, nor ask what is cached. */
  public void makeFilesForeign() {
    onDataFiles("chattr", "+i", "{}", "+");
  }

  public long reads() {
    return statistic(0);
  }

  public long readBytes() {
    return statistic(2) * SECTOR_BYTES;
  }

  private void onDataFiles(Object... command) {
    run("find", folder, "-name", "*.data", "-exec", List.of(command));
  }

  private long statistic(int index) {
    return Long.parseLong(
        lines(Path.of("/sys/dev/block", device, "stat")).get(0).strip().split(" +", -1)[index]);
  }

  /** The limit covers the processes' own memory too. */
  private void followHeaps() {
    try {
      long anonymous =
          lines(memoryGroup.resolve("memory.stat")).stream()
              .filter(line -> line.startsWith("rss ") || line.startsWith("shmem "))
              .mapToLong(line -> Long.parseLong(line.substring(line.indexOf(' ') + 1)))
              .sum();
      write(memoryGroup.resolve("memory.limit_in_bytes"), anonymous + cacheBytes);
    } catch (LabException busy) {
      // The kernel refuses a limit that it cannot reclaim down to just now.
    }
  }

  private String run(Object... words) {
    return host.command(words).output(LIMIT);
  }

  /** Under this process's own group, whose limits so still hold. */
  private static Path newGroup(Lab lab, String controller, String name) {
    Path parent =
        lines(Path.of("/proc/self/cgroup")).stream()
            .filter(line -> line.contains(":" + controller + ":"))
            .map(
                line ->
                    Path.of(GROUPS + "/" + controller + line.substring(line.lastIndexOf(':') + 1)))
            .findAny()
            .orElseThrow(() -> new LabException("A slow disk needs cgroup v1's " + controller));
    Path group = parent.resolve(name);
    Command.of("mkdir", group).output(LIMIT);
    lab.onClose(
        () ->
            Await.until(
                group + " is empty",
                LIMIT,
                () -> Command.of("rmdir", group).run(LIMIT).exitCode() == 0));
    return group;
  }

  private static List<String> lines(Path file) {
    try {
      return Files.readAllLines(file);
    } catch (IOException e) {
      throw new LabException("Cannot read " + file, e);
    }
  }

  private static void write(Path file, Object value) {
    try {
      Files.writeString(file, value.toString());
    } catch (IOException e) {
      throw new LabException("Cannot write " + file, e);
    }
  }
}
