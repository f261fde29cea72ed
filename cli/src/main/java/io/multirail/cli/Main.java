package io.multirail.cli;

import io.multirail.cli.advise.AdviseCommand;
import io.multirail.cli.bench.BenchCommand;
import io.multirail.cli.doctor.DoctorCommand;
import io.multirail.cli.explain.ExplainCommand;
import io.multirail.cli.mca.ImportMcaCommand;
import io.multirail.cli.output.Output;
import io.multirail.cli.rails.RailsCommand;
import io.multirail.cli.selftest.SelfTestCommand;
import io.multirail.cli.serve.ServeCommand;
import io.multirail.cli.snapshot.SnapshotCommand;
import io.multirail.config.Version;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** The {@code multirail} command. */
@Command(
    name = "multirail",
    description = "Shows, checks and measures the networks that a shuffle would use.",
    mixinStandardHelpOptions = true,
    versionProvider = Main.Release.class,
    scope = ScopeType.INHERIT,
    usageHelpWidth = 100,
    subcommands = {
      AdviseCommand.class,
      RailsCommand.class,
      DoctorCommand.class,
      ServeCommand.class,
      BenchCommand.class,
      SelfTestCommand.class,
      SnapshotCommand.class,
      ExplainCommand.class,
      ImportMcaCommand.class
    })
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    System.getProperties().putIfAbsent(Output.LOG_LEVEL, "error");
    System.exit(commandLine().execute(args));
  }

  static CommandLine commandLine() {
    CommandLine command =
        new CommandLine(new Main())
            .setExpandAtFiles(false)
            .setExecutionExceptionHandler(Main::report);
    command
        .getCommandSpec()
        .usageMessage()
        .footer(
            "",
            "From the source tree, `multirail demo` runs TeraSort over two loopback rails.",
            "Exit codes: 0 all is well, 1 a problem on the host or network, 2 bad usage or input.");
    return command;
  }

  /** Bad input and failures of the network get one line. Anything else is a bug, and a trace. */
  private static int report(Exception failure, CommandLine command, ParseResult parsed)
      throws Exception {
    String message = failure.getMessage();
    int exitCode = ExitCode.USAGE;
    if (failure instanceof NoSuchFileException) {
      message += ": no such file or folder";
    } else if (failure instanceof AccessDeniedException) {
      message += ": permission denied";
    } else if (failure instanceof IOException || failure instanceof UncheckedIOException) {
      exitCode = ExitCode.SOFTWARE;
    } else if (!(failure instanceof IllegalArgumentException)) {
      throw failure;
    }
    command.getErr().println(Output.printable("multirail: " + message));
    return exitCode;
  }

  static final class Release implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"multirail " + Version.current()};
    }
  }
}
