package io.multirail.lab.net;

import io.multirail.lab.Command;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** A machine of the lab, with its own name, interfaces and sysfs. It shares the file system. */
public final class Host {
  private static final int ADDRESSES_PER_HOST = 10;
  private static final Pattern BYTES_ACKED = Pattern.compile("bytes_acked:(\\d+)");

  private final Lab lab;
  private final String name;
  private final int number;
  private final Namespace namespace;
  private final Path directory;
  private final List<Nic> nics = new ArrayList<>();
  private boolean named;

  Host(Lab lab, String name, int number, Namespace namespace) {
    this.lab = lab;
    this.name = name;
    this.number = number;
    this.namespace = namespace;
    try {
      this.directory = Files.createDirectory(lab.directory().resolve(name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public String name() {
    return name;
  }

  public Lab lab() {
    return lab;
  }

  /** The working directory of its processes. */
  public Path directory() {
    return directory;
  }

  /** Where Spark keeps this host's shuffle files. It lies in the lab's memory. */
  public Path shuffleFolder() {
    return lab.scratch().resolve(name);
  }

  /** Adds a NIC with a cable to the switch. The host's name resolves to its first NIC. */
  public Nic plug(String nicName, Switch into) {
    String address = into.prefix() + (number * ADDRESSES_PER_HOST + nics.size());
    Nic nic = new Nic(namespace, nicName, address, lab, into);
    if (!named) {
      resolveTo(address);
    }
    nics.add(nic);
    return nic;
  }

  /** Before its first NIC: the address that the host's name is to resolve to. */
  public void resolveTo(String address) {
    named = true;
    lab.addName(address, name);
  }

  /** Its network namespace, for a tool that {@link #configure} runs. */
  public Path networkNamespace() {
    return Path.of("/proc/" + namespace.pid() + "/ns/net");
  }

  /** From 1, in the order in which the lab's hosts were made. */
  int number() {
    return number;
  }

  public Nic nic(String nicName) {
    return nics.stream().filter(nic -> nic.name().equals(nicName)).findFirst().orElseThrow();
  }

  /** A program that runs on this host, as the only child of the started process. */
  public Command command(Object... words) {
    return namespace.command("env", "--chdir", directory).args(words);
  }

  /** Asks a web server of the lab, past any proxy that the environment names. */
  public Command curl(Object... words) {
    return command("curl", "-sSfL", "--noproxy", "*").args(words);
  }

  /** Runs a network tool, such as ip or nft, on a line of words that hold no spaces. */
  public String configure(String line) {
    return namespace.configure(line);
  }

  /** What the open TCP connections of a local port have delivered so far, by the kernel's count. */
  public long bytesSentFromPort(int port) {
    return BYTES_ACKED
        .matcher(configure("ss -Htin sport = :" + port))
        .results()
        .mapToLong(match -> Long.parseLong(match.group(1)))
        .sum();
  }

  @Override
  public String toString() {
    return name;
  }
}
