package io.multirail.spark.service;

import io.multirail.config.Settings;
import io.multirail.engine.Engine;
import io.multirail.engine.EngineBuilder;
import io.multirail.locate.ServiceDirectory;
import io.multirail.locate.ServicePorts;
import io.multirail.security.Security;
import io.multirail.serve.BlockSource;
import io.multirail.spark.stock.StockTransport;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.spark.network.shuffle.ExternalBlockHandler;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.network.util.TransportConf;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The rails beside a stock shuffle service. This also runs in a NodeManager, which has no Scala and
 * no Spark core, and Spark's Netty, Guava and Jackson only under other names.
 */
public final class ServiceRails implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ServiceRails.class);

  public final Engine engine;
  private final ServicePorts ports;

  /**
   * @param stock the configuration of the stock service, whose {@code handler} knows the executors
   * @param stockAddress where the stock service listens
   * @param secrets by application id, and must not block; null if authentication is off
   * @param reservedPorts are left to other services, even if they are still free
   * @param ownHost the name by which executors know this host; empty for the host's own
   */
  public ServiceRails(
      Settings settings,
      TransportConf stock,
      InetSocketAddress stockAddress,
      ExternalBlockHandler handler,
      @Nullable Function<String, Optional<String>> secrets,
      Set<Integer> reservedPorts,
      String ownHost)
      throws IOException, GeneralSecurityException {
    Security security = ServiceSecurity.of(stock, secrets);
    String cache = stock.get("spark.shuffle.service.index.cache.size", "100m");
    BlockSource blocks = new RegisteredBlocks(handler, JavaUtils.byteStringAsBytes(cache));
    EngineBuilder builder =
        Engine.builder(settings, security)
            .name(nameOf(security))
            .ownHost(ownHost)
            .ownPort(stockAddress.getPort())
            .source(new SpeedTestBlocks(blocks))
            .peerTimeout(StockTransport.connectionTimeout(stock));
    // A service has no container, so otherwise the JVM's own limit is the only one.
    engine = (StockTransport.allowsDirectMemory(stock) ? builder : builder.directMemory(0)).start();
    ports = new ServicePorts(stockAddress.getAddress(), engine, reservedPorts);
    try {
      ServiceDirectory.advertisementPorts(settings, stockAddress.getPort()).forEach(ports::tryOpen);
      ports.openMetrics(settings, ownHost);
      LOG.info(
          "The shuffle service advertises {} rails on port {}: {}",
          engine.advertisement().rails().size(),
          ports.first(),
          describe(security));
    } catch (IOException | RuntimeException e) {
      ports.close();
      engine.close();
      throw e;
    }
  }

  @Override
  public void close() {
    // First, so that a client that loses the rails is not told of them again.
    ports.close();
    engine.close();
  }

  /** A client without TLS sees only its connection close, and this name beside that. */
  private static String nameOf(Security security) {
    return "the shuffle service"
        + security.encryption().map(tls -> " (TLS only: " + tls.demandedBy + ")").orElse("");
  }

  private static String describe(Security security) {
    String otherwise =
        security.offersEncryption ? "encrypted for applications that ask" : "not encrypted";
    return (security.authenticates ? "authenticated, " : "not authenticated, ")
        + security.encryption().map(tls -> "encrypted (" + tls.demandedBy + ")").orElse(otherwise);
  }
}
