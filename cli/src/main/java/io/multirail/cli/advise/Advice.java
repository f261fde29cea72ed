package io.multirail.cli.advise;

import com.google.gson.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What one application's log shows. The fields are the JSON members. */
final class Advice {
  String log = "";
  String id = "";
  String name = "";

  /** Empty unless the cluster counts attempts. */
  String attempt = "";

  /** False if the log has no end. */
  boolean finished;

  /** What is wrong with the log, if anything. */
  String damage = "";

  /** What the savings depend on, or why there are none. */
  List<String> conditions = new ArrayList<>();

  double seconds;

  /** Of those, in pauses of over a minute without a task. */
  double idleSeconds;

  long remoteBytes;
  double secondsSavedOnTwoWires;
  double secondsSavedOnFourWires;
  double secondsSavedByWriter;
  List<String> otherGains = new ArrayList<>();

  /** Those that fetched, by what they would save. */
  List<Stage> stages = new ArrayList<>();

  /** Which transfer the plugin used; empty in a run without it. */
  String transfer = "";

  Map<String, Long> bytesByRail = new TreeMap<>();
  long fallbackBytes;

  /** As the plugin recorded them: id, startMillis, endMillis, host, rail and cause. */
  List<JsonObject> incidents = new ArrayList<>();

  double activeSeconds() {
    return seconds - idleSeconds;
  }

  void warn(String words) {
    damage = damage.contains(words) ? damage : damage.isEmpty() ? words : damage + "; " + words;
  }

  /** One attempt of a stage. */
  static final class Stage {
    long id;
    long attempt;
    String name = "";
    double seconds;
    double fetchWaitShare;
    long remoteBytes;
    double mbpsPerHost;
    double secondsSavedOnTwoWires;
    double secondsSavedOnFourWires;
    Map<String, Long> bytesByRail = new TreeMap<>();
    long fallbackBytes;
  }
}
