package io.multirail.lab.operations;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.multirail.lab.Project;
import io.multirail.lab.Running;
import io.multirail.lab.net.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** A real Prometheus on a host of the lab, with the alert rules that we ship. */
public final class Prometheus {
  public static final Path TEMPLATES = Project.root().resolve("conf-templates/monitoring");

  private static final Duration LIMIT = Duration.ofMinutes(1);
  private static final String ADDRESS = "127.0.0.1:9090";

  private final Host host;

  Prometheus(Host host, String target) {
    this(
        host,
        host.lab()
            .save(
                "prometheus.yml",
"""
global: {scrape_interval: 1s, evaluation_interval: 1s}
rule_files: ['%s']
scrape_configs:
  - {job_name: spark, metrics_path: /rails/prometheus, static_configs: [{targets: ['%s']}]}
"""
                    .formatted(TEMPLATES.resolve("alerts.yml"), target)));
  }

  public Prometheus(Host host, Path conf) {
    this.host = host;
    Running server =
        host.command(
                "prometheus",
                "--config.file",
                conf,
                "--web.listen-address",
                ADDRESS,
                "--storage.tsdb.path",
                host.lab().scratch().resolve("prometheus"))
            .start();
    host.lab().onClose(server::close);
    server.awaitLine(line -> line.contains("ready to receive"), LIMIT);
  }

  /** The labels of each series in the result. */
  public List<JsonObject> query(String expression) {
    String answer =
        host.curl("--data-urlencode", "query=" + expression, ADDRESS + "/api/v1/query")
            .output(LIMIT);
    return JsonParser.parseString(answer)
        .getAsJsonObject()
        .getAsJsonObject("data")
        .getAsJsonArray("result")
        .asList()
        .stream()
        .map(series -> series.getAsJsonObject().getAsJsonObject("metric"))
        .toList();
  }

  public boolean has(String expression) {
    return !query(expression).isEmpty();
  }

  /** Those of the dashboard, with its variables filled in as Grafana would. */
  static List<String> dashboardQueries() throws IOException {
    return JsonParser.parseString(Files.readString(TEMPLATES.resolve("grafana-dashboard.json")))
        .getAsJsonObject()
        .getAsJsonArray("panels")
        .asList()
        .stream()
        .flatMap(panel -> panel.getAsJsonObject().getAsJsonArray("targets").asList().stream())
        .map(target -> target.getAsJsonObject().get("expr").getAsString())
        .map(
            query ->
                query
                    .replace("$driver", ".*")
                    .replace("$host", ".*")
                    .replace("$__rate_interval", "1m"))
        .toList();
  }
}
