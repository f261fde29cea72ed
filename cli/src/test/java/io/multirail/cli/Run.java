package io.multirail.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.multirail.cli.host.Snapshot;
import io.multirail.cli.output.Output;
import io.multirail.host.MadeUpHost;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One run of the command, in this JVM. */
record Run(int exitCode, String out, String err) {
  /** Takes words between spaces, after filling in the arguments. */
  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the test class path.
  static Run of(String line, Object... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    return new Run(execute(line.formatted(arguments), out, err), out.toString(), err.toString());
  }

  static int execute(String line, StringWriter out, StringWriter err) {
    return Main.commandLine()
        .setOut(new PrintWriter(out))
        .setErr(new PrintWriter(err))
        .execute(line.split(" +", -1));
  }

  static Path save(MadeUpHost host, Path folder) throws IOException {
    Path file = Files.createTempFile(folder, "host", ".json");
    return Files.writeString(file, Output.toJson(Snapshot.of(host.describe(), Map.of())));
  }

  JsonObject json() {
    assertThat(out).as(err).isNotEmpty();
    return JsonParser.parseString(out).getAsJsonObject();
  }

  /** The named members of each object in a JSON array, joined by spaces. */
  List<String> rows(String array, String... members) {
    return json().getAsJsonArray(array).asList().stream()
        .map(JsonElement::getAsJsonObject)
        .map(
            row -> String.join(" ", Stream.of(members).map(m -> row.get(m).getAsString()).toList()))
        .toList();
  }
}
