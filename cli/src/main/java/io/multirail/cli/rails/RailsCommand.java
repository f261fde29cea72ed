package io.multirail.cli.rails;

import io.multirail.cli.host.HostRails;
import io.multirail.cli.host.SettingsOptions;
import io.multirail.cli.output.Output;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "rails", description = "List every port: used, standing by or idle, and why.")
public final class RailsCommand implements Callable<Integer> {
  @Mixin private SettingsOptions settings = new SettingsOptions();
  @Mixin private Output out = new Output();

  @Option(names = "--snapshot", paramLabel = "FILE", description = "A saved host, not this one.")
  private @Nullable Path snapshot;

  @Override
  public Integer call() throws IOException {
    RailsReport report =
        new RailsReport(
            snapshot == null ? HostRails.live(settings) : HostRails.saved(snapshot, settings));
    out.print(report, () -> report.print(out));
    return 0;
  }
}
