package io.multirail.cli.mca;

import static io.multirail.cli.mca.McaFile.VARIABLE;

import io.multirail.cli.output.Output;
import io.multirail.config.Assignment;
import io.multirail.config.Keys;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "import-mca", description = "Turn Open MPI's BTL parameters into settings.")
public final class ImportMcaCommand implements Callable<Integer> {

  @Mixin private Output out = new Output();

  @Parameters(
      paramLabel = "FILE",
      description =
          "An mca-params.conf, or a file with `export OMPI_MCA_...` lines or an mpirun command.")
  private List<Path> files = new ArrayList<>();

  @Option(
      names = "--env",
      description =
          "Read OMPI_MCA_* variables, which beat files. The default with no other source.")
  private boolean environment;

  @Option(
      names = {"--mca", "-mca"},
      arity = "2",
      paramLabel = "NAME VALUE",
      hideParamSyntax = true,
      description = "A parameter, as mpirun takes it. Beats both.")
  private List<String> arguments = new ArrayList<>();

  @Override
  public Integer call() throws IOException {
    List<Assignment> parameters = new ArrayList<>();
    for (Path file : files) {
      parameters.addAll(McaFile.read(file));
    }
    if (environment || (files.isEmpty() && arguments.isEmpty())) {
      new TreeMap<>(System.getenv())
          .forEach(
              (name, value) -> {
                if (name.startsWith(VARIABLE)) {
                  parameters.add(
                      McaFile.withoutPrefix(new Assignment(name, value, "the environment")));
                }
              });
    }
    for (int i = 0; i < arguments.size(); i += 2) {
      parameters.add(new Assignment(arguments.get(i), arguments.get(i + 1), "--mca"));
    }
    if (parameters.isEmpty()) {
      throw new IllegalArgumentException(
          "found no MCA parameter: give a file that has some, --mca NAME VALUE or "
              + VARIABLE
              + "*");
    }
    McaImport result = new McaImport(parameters);
    out.print(result, () -> print(result));
    return 0;
  }

  /** All but the settings are comments, so the whole can be appended to spark-defaults.conf. */
  private void print(McaImport result) {
    result.settings.forEach((key, value) -> out.line(Keys.sparkLine(key, value)));
    result.notes.forEach(note -> out.line("# " + note));
    for (McaImport.Skipped skipped : result.notCarriedOver) {
      String parameter = skipped.name + " = " + skipped.value;
      out.line("# Not carried over: " + parameter + " (" + skipped.reason + ")");
    }
  }
}
