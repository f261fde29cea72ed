package io.multirail.tcp;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The socket options that a kernel has, and that work there as the transport needs. */
final class KernelFeatures {
  private static final Pattern RELEASE = Pattern.compile("(\\d{1,3})\\.(\\d{1,3}).*");

  private final int major;
  private final int minor;

  /** {@code release} is as {@code uname -r} prints it. One that cannot be read counts as old. */
  KernelFeatures(String release) {
    Matcher parts = RELEASE.matcher(release);
    major = parts.matches() ? Integer.parseInt(parts.group(1)) : 0;
    minor = parts.matches() ? Integer.parseInt(parts.group(2)) : 0;
  }

  static KernelFeatures ofThisHost() {
    return new KernelFeatures(System.getProperty("os.version"));
  }

  /** Older ones neither grow the buffer for the mark, nor wake the reader when it is lowered. */
  boolean hasSoundLowWaterMark() {
    return isAtLeast(4, 18);
  }

  boolean canBindWithoutPort() {
    return isAtLeast(4, 2);
  }

  private boolean isAtLeast(int wantedMajor, int wantedMinor) {
    return major > wantedMajor || (major == wantedMajor && minor >= wantedMinor);
  }
}
