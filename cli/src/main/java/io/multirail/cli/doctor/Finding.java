package io.multirail.cli.doctor;

import com.google.gson.annotations.SerializedName;
import io.multirail.rail.Cause;

/** The outcome of one check. The fields are its JSON members. */
final class Finding {
  enum Level {
    /** Capacity is lost, or nothing works. */
    @SerializedName("problem")
    PROBLEM,
    /** It works, but could be better or may not be what was meant. */
    @SerializedName("warning")
    WARNING,
    @SerializedName("ok")
    OK
  }

  final String check;
  final Level level;
  final String subject;
  final String detail;

  /** One step a line; empty if all is well. */
  final String fix;

  private Finding(String check, Level level, String subject, String detail, String fix) {
    this.check = check;
    this.level = level;
    this.subject = subject;
    this.detail = detail;
    this.fix = fix;
  }

  static Finding ok(String check, String subject, String detail) {
    return new Finding(check, Level.OK, subject, detail, "");
  }

  static Finding warning(String check, String subject, String detail, String fix) {
    return new Finding(check, Level.WARNING, subject, detail, fix);
  }

  static Finding problem(String check, String subject, String detail, String fix) {
    return new Finding(check, Level.PROBLEM, subject, detail, fix);
  }

  Finding about(String peer) {
    return new Finding(check, level, peer + ", " + subject, detail, fix);
  }

  /** A name as one word of a shell command that the operator may paste. */
  static String shellWord(String name) {
    return name.matches("[\\w.:/=-]+") ? name : "'" + name.replace("'", "'\\''") + "'";
  }

  static Finding heldBack(String port, Cause why) {
    return warning(
        "protection",
        port,
        "held back: " + why.text(),
        "if that network may carry the job's data in clear, set " + why.remedy);
  }
}
