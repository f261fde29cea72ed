package io.multirail.locate;

import static java.util.stream.Collectors.toList;

import io.multirail.config.Version;
import io.multirail.engine.Engine;
import io.multirail.status.RailStatus;
import io.multirail.wire.Advertisement;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** What a server's known port tells: its rails, and what a check of the cluster compares. */
public final class ServerFacts {
  private static final int MAX_FAULTY_PORTS = 16;

  private final Advertisement rails;
  private final String version;
  private final List<String> faultyPorts;

  ServerFacts(Advertisement rails, String version, List<String> faultyPorts) {
    this.rails = rails;
    this.version = version;
    this.faultyPorts = List.copyOf(faultyPorts);
  }

  static ServerFacts of(Engine engine) {
    return new ServerFacts(
        engine.advertisement(),
        Version.current(),
        engine.status().rails().stream()
            .filter(RailStatus::isFaulty)
            .map(RailStatus::name)
            .limit(MAX_FAULTY_PORTS)
            .collect(toList()));
  }

  /** Reads what follows the advertisement, if anything does. */
  static ServerFacts read(Advertisement rails, byte[] rest) throws IOException {
    if (rest.length == 0) {
      return new ServerFacts(rails, "", List.of());
    }
    DataInputStream in = new DataInputStream(new ByteArrayInputStream(rest));
    String version = in.readUTF();
    List<String> faultyPorts = new ArrayList<>();
    for (int left = in.readUnsignedByte(); left > 0; left--) {
      faultyPorts.add(in.readUTF());
    }
    return new ServerFacts(rails, version, faultyPorts);
  }

  void writeAfterRails(DataOutputStream out) throws IOException {
    out.writeUTF(version);
    out.writeByte(faultyPorts.size());
    for (String port : faultyPorts) {
      out.writeUTF(port);
    }
  }

  public Advertisement rails() {
    return rails;
  }

  /** Empty from the first release, which does not tell. */
  public String version() {
    return version;
  }

  /** The NICs and card ports that it is meant to use, and cannot. */
  public List<String> faultyPorts() {
    return faultyPorts;
  }
}
