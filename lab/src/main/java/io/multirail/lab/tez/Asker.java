package io.multirail.lab.tez;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URL;
import org.apache.tez.runtime.api.ProcessorContext;
import org.apache.tez.runtime.library.processor.SimpleProcessor;

/**
 * Asks a NodeManager for one output under its own job's name, as a fetcher would. Its payload is
 * the host and the output's name, and its counter the bytes that it got.
 */
public final class Asker extends SimpleProcessor {
  public Asker(ProcessorContext context) {
    super(context);
  }

  @Override
  public void run() throws Exception {
    String[] words =
        UTF_8.decode(getContext().getUserPayload().getPayload()).toString().split(" ", -1);
    String job = getContext().getApplicationId().toString().replace("application", "job");
    URL url =
        new URL(
            "http://"
                + words[0]
                + ":13562/mapOutput?job="
                + job
                + "&dag=1&reduce=0&map="
                + words[1]);
    HttpURLConnection connection = (HttpURLConnection) url.openConnection();
    connection.addRequestProperty("UrlHash", "only HTTP checks it");
    try (InputStream in = connection.getInputStream()) {
      byte[] answer = in.readAllBytes();
      boolean refused = new String(answer, UTF_8).contains("may fetch only its own map outputs");
      getContext()
          .getCounters()
          .findCounter(Graphs.GROUP, refused ? "REFUSED_BYTES" : "GIVEN_BYTES")
          .increment(answer.length);
    }
  }
}
