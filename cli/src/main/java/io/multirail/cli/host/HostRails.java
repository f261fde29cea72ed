package io.multirail.cli.host;

import io.multirail.config.Settings;
import io.multirail.engine.Engine;
import io.multirail.engine.EngineBuilder;
import io.multirail.host.HostDescription;
import io.multirail.host.NeighbourRoutes;
import io.multirail.host.ThisHost;
import io.multirail.rail.RailState;
import io.multirail.security.Encryption;
import io.multirail.security.Proofs;
import io.multirail.security.Security;
import io.multirail.select.LocalRails;
import io.multirail.select.PathSelection;
import io.multirail.select.PathSelector;
import io.multirail.select.PeerProtection;
import io.multirail.select.ProcessFacts;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.function.UnaryOperator;

/** A host, live or saved, with its settings and the rails that follow from both. */
public final class HostRails {
  private static final String APPLICATION = "multirail";
  private static final Duration PEER_TIMEOUT = Duration.ofSeconds(10);

  private static final int SECRET_BYTES = 32;

  /** Test data needs no secret. */
  private static final Security OPEN = Security.open(APPLICATION);

  public final HostDescription description;
  public final Settings settings;
  public final LocalRails choice;
  private final Security security;

  private HostRails(
      HostDescription description, Settings settings, LocalRails choice, Security security) {
    this.security = security;
    this.description = description;
    this.settings = settings;
    this.choice = choice;
  }

  public static HostRails saved(Path file, SettingsOptions options) throws IOException {
    Snapshot snapshot = Snapshot.read(file);
    HostDescription description = snapshot.description();
    Settings settings = options.withHostFile(snapshot.hostFile(), "the host file saved in " + file);
    ProcessFacts process = options.process(description, snapshot.ownAddress());
    return new HostRails(
        description, settings, LocalRails.choose(description, settings, process), OPEN);
  }

  /** This host. It loads the transports to learn of missing libraries, but opens no port. */
  public static HostRails live(SettingsOptions options) throws IOException {
    return live(options, UnaryOperator.identity());
  }

  /** This host, after listening on each rail for a moment, as an executor would. */
  public static HostRails listening(SettingsOptions options) throws IOException {
    return live(options, engine -> engine.source(new TestData()));
  }

  private static HostRails live(SettingsOptions options, UnaryOperator<EngineBuilder> trial)
      throws IOException {
    Settings settings = options.forThisHost();
    HostDescription description =
        NeighbourRoutes.added(new ThisHost().scan(), options.ownAddress());
    ProcessFacts process = options.process(description, options.ownAddress());
    LocalRails wanted = LocalRails.choose(description, settings, process);
    Security security = options.encryptionDemand().map(HostRails::encrypted).orElse(OPEN);
    try (Engine engine =
        trial
            .apply(
                Engine.builder(settings, security)
                    .rails(wanted.rails())
                    .protection(wanted.protection))
            .start()) {
      engine.rails().stream()
          .filter(rail -> rail.state == RailState.IDLE)
          .forEach(rail -> process.unusable.put(rail.name, rail.reason));
    }
    return new HostRails(
        description, settings, LocalRails.choose(description, settings, process), OPEN);
  }

  private static Security encrypted(String demandedBy) {
    return Security.withSecret(APPLICATION, Proofs.randomBytes(SECRET_BYTES))
        .encrypted(new Encryption(demandedBy, null, null));
  }

  /** The paths that a job here would choose to that peer, by this host's present routes. */
  public PathSelection pathsTo(Advertisement peer) {
    PeerProtection passage =
        choice.protection.towards(
            peer.jobAddress().orElse(null),
            peer::tcpPortAt,
            new ThisHost().routes(),
            PeerProtection.OPEN);
    return PathSelector.select(choice.rails(), peer.rails(), settings, Set.of(), passage);
  }

  /** An engine on this host's rails. */
  public EngineBuilder engine() {
    return engineWith(settings).rails(choice.rails());
  }

  /** An engine of this host's name and secret, still without rails. */
  public EngineBuilder engineWith(Settings other) {
    return Engine.builder(other, security)
        .peerTimeout(PEER_TIMEOUT)
        .name(name())
        .protection(choice.protection);
  }

  /** For peers that are shuffle services with {@code spark.authenticate}. */
  public HostRails withSecret(byte[] secret) {
    return new HostRails(description, settings, choice, Security.withSecret(APPLICATION, secret));
  }

  /** An engine whose rails follow this host and its host file. */
  public EngineBuilder followingEngine(SettingsOptions options) {
    return engineWith(settings).ordinal(options.executor()).ownHost(options.ownHost());
  }

  public String name() {
    return description.hostName();
  }
}
