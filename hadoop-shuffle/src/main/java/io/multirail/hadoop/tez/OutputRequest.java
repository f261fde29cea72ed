package io.multirail.hadoop.tez;

import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What one of Tez's fetchers asks a NodeManager for. */
final class OutputRequest {
  private static final Pattern QUERY =
      Pattern.compile(
          "job=([^&]+)&dag=\\d+&reduce=(\\d{1,9})(?:-\\d+)?&map=([^&]+)(?:&keepAlive=true)?");

  final URL url;
  final String job;
  final int reduce;
  final List<String> maps;

  private OutputRequest(URL url, Matcher query) {
    this.url = url;
    job = query.group(1);
    reduce = Integer.parseInt(query.group(2));
    maps = List.of(query.group(3).split(",", -1));
  }

  /** Empty for any other request. */
  static Optional<OutputRequest> of(URI uri) throws IOException {
    Matcher query = QUERY.matcher(String.valueOf(uri.getQuery()));
    return "/mapOutput".equals(uri.getPath()) && query.matches()
        ? Optional.of(new OutputRequest(uri.toURL(), query))
        : Optional.empty();
  }

  boolean isSecure() {
    return url.getProtocol().equals("https");
  }
}
