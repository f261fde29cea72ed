package io.multirail.locate;

import static java.util.stream.Collectors.toList;

import io.multirail.config.Version;
import io.multirail.engine.Engine;
import io.multirail.wire.Advertisement;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** What a server's known port tells: its rails, and what a check of the cluster compares. */
public final class ServerFacts {
  private static final int MAX_FAULTY_PORTS = 16;

  public final Advertisement rails;
  public final String version;

  /** The NICs and card ports that it is meant to use, and cannot. */
  public final List<String> faultyPorts;

  /** Release 0.1.0 does not tell this. */
  public final boolean demandsTls;

  public ServerFacts(
      Advertisement rails, String version, List<String> faultyPorts, boolean demandsTls) {
    this.rails = rails;
    this.version = version;
    this.faultyPorts = faultyPorts;
    this.demandsTls = demandsTls;
  }

  static ServerFacts of(Engine engine) {
    List<String> faulty =
        engine.rails().stream()
            .filter(rail -> rail.faulty)
            .map(rail -> rail.name)
            .limit(MAX_FAULTY_PORTS)
            .collect(toList());
    return new ServerFacts(engine.advertisement(), Version.current(), faulty, engine.demandsTls());
  }

  /** Reads what follows the advertisement. */
  static ServerFacts read(Advertisement rails, DataInputStream in) throws IOException {
    String version = in.readUTF();
    List<String> faultyPorts = new ArrayList<>();
    for (int left = in.readUnsignedByte(); left > 0; left--) {
      faultyPorts.add(in.readUTF());
    }
    return new ServerFacts(rails, version, faultyPorts, in.read() == 1);
  }

  void writeAfterRails(DataOutputStream out) throws IOException {
    out.writeUTF(version);
    out.writeByte(faultyPorts.size());
    for (String port : faultyPorts) {
      out.writeUTF(port);
    }
    out.writeBoolean(demandsTls);
  }
}
