package io.multirail.lab;

import io.multirail.lab.chaos.ChaosCommand;
import io.multirail.lab.cluster.UpCommand;
import io.multirail.lab.compare.CompareCommand;
import io.multirail.lab.hadoop.MapReduceCommand;
import io.multirail.lab.hadoop.TezCommand;
import io.multirail.lab.verbs.VerbsCostCommand;
import picocli.CommandLine;

/** The entry point of {@code lab/run}. */
@CommandLine.Command(
    name = "lab/run",
    description = "Clusters made of network namespaces. Needs root.",
    subcommands = {
      UpCommand.class,
      CompareCommand.class,
      ChaosCommand.class,
      MapReduceCommand.class,
      TezCommand.class,
      VerbsCostCommand.class
    },
    showDefaultValues = true,
    scope = CommandLine.ScopeType.INHERIT)
public final class LabMain {
  @CommandLine.Option(
      names = "--help",
      usageHelp = true,
      scope = CommandLine.ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  private LabMain() {}

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new LabMain())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExecutionExceptionHandler(
                (failure, command, parsed) -> {
                  if (!(failure instanceof LabException)) {
                    throw failure;
                  }
                  System.err.println(failure.getMessage());
                  return 1;
                })
            .execute(args));
  }
}
