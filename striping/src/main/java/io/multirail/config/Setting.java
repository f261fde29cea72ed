package io.multirail.config;

import java.util.function.Function;

/** The declaration of one setting: its name, default and syntax. */
public final class Setting<T> {
  /** The key without any prefix. */
  public final String name;

  /** Whether a running process takes a new value. */
  public final boolean live;

  public final String defaultText;
  final T defaultValue;

  /** Throws {@link IllegalArgumentException}, saying what it expected. */
  final Function<String, T> parser;

  Setting(String name, String defaultText, Function<String, T> parser, boolean live) {
    this.name = name;
    this.defaultText = defaultText;
    this.parser = parser;
    this.live = live;
    defaultValue = parser.apply(defaultText);
  }

  @Override
  public String toString() {
    return name;
  }
}
