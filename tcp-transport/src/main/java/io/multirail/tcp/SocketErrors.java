package io.multirail.tcp;

import io.multirail.rail.Cause.Code;
import io.multirail.rail.CausedException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns a dial's error into a cause, without reading words that follow the locale. */
final class SocketErrors {
  /** The one form in which Netty's epoll gives the error number of a connect. */
  private static final Pattern NUMBER = Pattern.compile("error\\(-(\\d{1,4})\\)");

  private static final int EADDRNOTAVAIL = 99;
  private static final int ECONNREFUSED = 111;

  private SocketErrors() {}

  static CausedException noRoute() {
    return new CausedException(Code.NO_ROUTE, "no route to it, or the link is down", "");
  }

  static CausedException outOf(String resource) {
    return new CausedException(Code.HOST_LIMIT, "this host has no " + resource + " left", "");
  }

  static Throwable ofDial(Throwable error) {
    if (error instanceof NoRouteToHostException) {
      return noRoute();
    }
    if (!(error instanceof ConnectException)) {
      return error;
    }
    // NIO gives no number. It has this type for a refusal, and for a timeout that comes after ours.
    Matcher given = NUMBER.matcher(String.valueOf(error.getMessage()));
    int number = given.find() ? Integer.parseInt(given.group(1)) : ECONNREFUSED;
    if (number == ECONNREFUSED) {
      return new CausedException(Code.NOBODY_LISTENS, "Connection refused", "");
    }
    return number == EADDRNOTAVAIL ? outOf("TCP port") : error;
  }
}
