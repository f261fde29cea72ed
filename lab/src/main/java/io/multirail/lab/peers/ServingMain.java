package io.multirail.lab.peers;

import io.multirail.spark.service.ServiceRails;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Set;
import org.apache.spark.network.TransportContext;
import org.apache.spark.network.server.TransportServer;
import org.apache.spark.network.shuffle.ExternalBlockHandler;
import org.apache.spark.network.util.TransportConf;

/**
 * An external shuffle service with which every peer is registered, until its input ends. The
 * arguments are a layout, the folder of {@link MapFiles}, and whether to open the rails.
 */
public final class ServingMain {
  public static final String READY = "ready";

  private ServingMain() {}

  public static void main(String[] args) throws IOException, GeneralSecurityException {
    Layout layout = Layout.fromArguments(args);
    TransportConf conf = Confs.stock();
    ExternalBlockHandler handler = new ExternalBlockHandler(conf, null);
    for (int peer = 0; peer < layout.peers; peer++) {
      handler
          .getBlockResolver()
          .registerExecutor(
              Layout.APP_ID, Layout.executorId(peer), MapFiles.executor(Path.of(args[2]), peer));
    }
    InetSocketAddress address = new InetSocketAddress(Service.STOCK_PORT);
    try (TransportContext context = new TransportContext(conf, handler, true);
        TransportServer stock = context.createServer(Service.STOCK_PORT, List.of());
        ServiceRails rails =
            Boolean.parseBoolean(args[3])
                ? new ServiceRails(Confs.rails(), conf, address, handler, null, Set.of(), "")
                : null) {
      System.out.println(READY);
      System.in.transferTo(OutputStream.nullOutputStream());
    }
  }
}
