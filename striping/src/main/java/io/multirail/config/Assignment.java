package io.multirail.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A key and its value as someone wrote them, not yet checked. */
public final class Assignment implements Serializable {
  private static final int MAX_FILE_BYTES = 1 << 20;
  private static final Pattern COMMENT = Pattern.compile("(^|\\s)#.*|^\\s*(!|;|//).*");

  /** A colon separates only before a space, because {@code rail.mlx4_0:1.latency} holds one. */
  private static final Pattern LINE =
      Pattern.compile("(?:export\\s+)?([^\\s=]+?)(?:\\s*=|\\s*:\\s|\\s)(.*)");

  public final String key;
  public final String value;
  public final String place;

  /** The place is a file and line, or empty for the job's own configuration. */
  public Assignment(String key, String value, String place) {
    this.key = Values.unquote(key).replace("\\:", ":"); // As a properties file must write it.
    this.value = Values.unquote(value);
    this.place = place;
  }

  /**
   * Reads a UTF-8 file of {@code key=value} or {@code key value} lines and {@code #} comments.
   *
   * @throws SettingsException naming a line that is neither
   */
  public static List<Assignment> read(Path file) throws IOException {
    return parse(file, textOf(file));
  }

  /**
   * All of a settings file, read once, since it may be a pipe.
   *
   * @throws SettingsException for a folder, or a file over 1 MiB
   */
  public static String textOf(Path file) throws IOException {
    if (Files.isDirectory(file)) {
      throw new SettingsException(file + " is a folder, not a settings file");
    }
    byte[] bytes;
    try (InputStream in = Files.newInputStream(file)) {
      bytes = in.readNBytes(MAX_FILE_BYTES + 1);
    }
    if (bytes.length > MAX_FILE_BYTES) {
      throw new SettingsException(file + " is larger than 1 MiB, the limit for a settings file");
    }
    return new String(bytes, UTF_8);
  }

  /** As {@link #read}, for the text that the file holds. */
  public static List<Assignment> parse(Path file, String content) {
    List<Assignment> assignments = new ArrayList<>();
    String[] lines = content.replace('\ufeff', ' ').split("\\R", -1);
    for (int i = 0; i < lines.length; i++) {
      String place = file + " line " + (i + 1);
      if (lines[i].indexOf('\0') >= 0) {
        throw new SettingsException(place + " is not UTF-8 text; save the file as UTF-8");
      }
      String text = COMMENT.matcher(lines[i].replace('\u00a0', ' ')).replaceFirst("").strip();
      Matcher line = LINE.matcher(text);
      if (line.matches()) {
        assignments.add(new Assignment(line.group(1), line.group(2), place));
      } else if (!text.isEmpty()) {
        throw new SettingsException(place + ": expected key=value, but found \"" + text + "\"");
      }
    }
    return assignments;
  }

  /** Whether the key starts with the prefix, in any letter case. */
  public boolean isUnder(String prefix) {
    return key.regionMatches(true, 0, prefix, 0, prefix.length());
  }
}
