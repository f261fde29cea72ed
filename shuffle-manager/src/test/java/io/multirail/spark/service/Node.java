package io.multirail.spark.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.multirail.config.Settings;
import io.multirail.engine.Engine;
import io.multirail.locate.AdvertisementPort;
import io.multirail.locate.ServiceDirectory;
import io.multirail.security.Security;
import io.multirail.wire.Advertisement;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.network.sasl.ShuffleSecretManager;
import org.apache.spark.network.shuffle.ExecutorDiskUtils;
import org.apache.spark.network.shuffle.ExternalBlockHandler;
import org.apache.spark.network.shuffle.protocol.ExecutorShuffleInfo;
import org.apache.spark.network.util.MapConfigProvider;
import org.apache.spark.network.util.TransportConf;

/** Spark's register of executors and secrets, the rails beside it, and clients: all on loopback. */
final class Node implements AutoCloseable {
  static final String HOST = "127.0.0.1";
  static final Settings SETTINGS = Settings.of(Map.of("include", "127.0.0.2,127.0.0.3"));
  private static final String SORT = "org.apache.spark.shuffle.sort.SortShuffleManager";

  final ShuffleSecretManager secrets = new ShuffleSecretManager();
  final ExternalBlockHandler handler = new ExternalBlockHandler(conf(Map.of()), null);

  /** These never listen. They keep the service's ports from others while no service is there. */
  private final List<Socket> reservations = new ArrayList<>();

  private final Path directory;
  private final List<Engine> clients = new ArrayList<>();
  private ServiceRails rails;

  Node(Path directory) throws IOException {
    this.directory = directory;
    while (true) {
      try {
        reserve(0);
        reserve(ServiceDirectory.advertisementPorts(SETTINGS, stockPort()).get(1));
        return;
      } catch (BindException spareIsTaken) {
        release();
      }
    }
  }

  static InetSocketAddress address(int port) {
    return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
  }

  static TransportConf conf(Map<String, String> values) {
    return new TransportConf("shuffle", new MapConfigProvider(values));
  }

  /** Only a number: nothing listens or connects there. */
  int stockPort() {
    return reservations.get(0).getLocalPort() - 1;
  }

  ServiceRails start(Map<String, String> conf) throws IOException, GeneralSecurityException {
    rails =
        new ServiceRails(
            SETTINGS,
            conf(conf),
            address(stockPort()),
            handler,
            conf.containsKey("spark.authenticate")
                ? app -> Optional.ofNullable(secrets.getSecretKey(app))
                : null,
            Set.of(),
            "");
    return rails;
  }

  void stop() {
    if (rails != null) {
      rails.close();
    }
  }

  Advertisement advertisement() throws IOException {
    return AdvertisementPort.ask(address(stockPort() + 1), Duration.ofSeconds(60)).rails;
  }

  Engine client(Security security) throws IOException {
    Engine engine =
        Engine.builder(SETTINGS, security)
            .spillFiles(() -> Files.createTempFile(directory, "spill", ""))
            .start();
    clients.add(engine);
    return engine;
  }

  /** Registers an executor that has written these partitions as map 7 of shuffle 5. */
  void addMapOutput(String appId, String executorId, String... partitions) throws IOException {
    ByteBuffer index = ByteBuffer.allocate(Long.BYTES * (partitions.length + 1)).putLong(0);
    ByteArrayOutputStream data = new ByteArrayOutputStream();
    for (String partition : partitions) {
      data.writeBytes(partition.getBytes(UTF_8));
      index.putLong(data.size());
    }
    Files.write(fileOf(appId, executorId, "shuffle_5_7_0.index"), index.array());
    Files.write(fileOf(appId, executorId, "shuffle_5_7_0.data"), data.toByteArray());
    handler
        .getBlockResolver()
        .registerExecutor(
            appId, executorId, new ExecutorShuffleInfo(localDirs(appId, executorId), 1, SORT));
  }

  /** Where Spark keeps an executor's file of that name. */
  Path fileOf(String appId, String executorId, String name) throws IOException {
    Path file = Path.of(ExecutorDiskUtils.getFilePath(localDirs(appId, executorId), 1, name));
    Files.createDirectories(file.getParent());
    return file;
  }

  @Override
  public void close() throws IOException {
    clients.forEach(Engine::close);
    stop();
    handler.close();
    release();
  }

  private void reserve(int port) throws IOException {
    Socket reservation = new Socket();
    reservations.add(reservation);
    reservation.setReuseAddress(true);
    reservation.bind(address(port));
  }

  private void release() throws IOException {
    for (Socket reservation : reservations) {
      reservation.close();
    }
    reservations.clear();
  }

  private String[] localDirs(String appId, String executorId) {
    return new String[] {directory.resolve(appId).resolve(executorId).toString()};
  }
}
