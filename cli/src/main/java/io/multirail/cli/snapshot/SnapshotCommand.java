package io.multirail.cli.snapshot;

import io.multirail.cli.host.SettingsOptions;
import io.multirail.cli.host.Snapshot;
import io.multirail.cli.output.Output;
import io.multirail.config.Settings;
import io.multirail.host.HostDescription;
import io.multirail.host.NeighbourRoutes;
import io.multirail.host.ThisHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "snapshot", description = "Save this host's description as JSON, for explain.")
public final class SnapshotCommand implements Callable<Integer> {
  @Mixin private SettingsOptions options = new SettingsOptions();
  @Mixin private Output out = new Output();

  @Parameters(arity = "0..1", paramLabel = "FILE", description = "Default: standard output.")
  private @Nullable Path file;

  @Override
  public Integer call() throws IOException {
    Settings settings = options.forThisHost();
    settings.warnings().forEach(warning -> out.progress("Warning: " + warning));
    HostDescription host = NeighbourRoutes.added(new ThisHost().scan(), options.ownAddress());
    String json =
        Output.toJson(
            Snapshot.of(host, settings.statedByHostFile())
                .withOwnAddress(options.ownAddress(host)));
    if (file == null) {
      json.lines().forEach(out::line);
    } else {
      Files.writeString(file, json + "\n");
    }
    return 0;
  }
}
