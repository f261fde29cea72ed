package io.multirail.lab.spark;

import io.multirail.lab.Command;
import io.multirail.lab.Prerequisites;
import io.multirail.lab.net.Host;
import java.nio.file.Path;
import java.time.Duration;

/** Headless Chromium, which can reach nothing but loopback. */
public final class Browser {
  private Browser() {}

  /** The document as the browser has built it. Also leaves a picture in {@code screenshot}. */
  static String open(String url, Path screenshot) {
    return open(Command.of("chromium"), url, screenshot, 1280);
  }

  /** The same on a host of the lab, which can reach that host's name too. */
  public static String open(Host host, String url, Path screenshot, int width) {
    return open(host.command("chromium"), url, screenshot, width);
  }

  private static String open(Command chromium, String url, Path screenshot, int width) {
    Prerequisites.requirePrograms("chromium");
    chromium.args(
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--no-proxy-server",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--hide-scrollbars",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost, EXCLUDE master",
        "--user-data-dir=" + screenshot.resolveSibling("chromium"),
        "--window-size=" + width + ",1400",
        "--screenshot=" + screenshot,
        "--dump-dom");
    if (System.getProperty("user.name").equals("root")) {
      chromium.args("--no-sandbox");
    }
    return chromium.args(url).output(Duration.ofMinutes(2));
  }
}
