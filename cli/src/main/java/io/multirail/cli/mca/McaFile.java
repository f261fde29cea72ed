package io.multirail.cli.mca;

import io.multirail.config.Assignment;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the MCA parameters in a file of them, or in a pasted {@code mpirun} command or script. */
final class McaFile {
  static final String VARIABLE = "OMPI_MCA_";

  private static final Pattern FLAG = Pattern.compile("--?g?mca");
  private static final Pattern COMMAND =
      Pattern.compile("(?m)^[^#\\n]*?(?<![^\\s/\ufeff])(--?g?mca|mpirun|mpiexec|orterun)(?!\\S)");
  private static final Pattern PARAMETER_LINE =
      Pattern.compile("(?i)\\s*((?:btl|pml|mtl)[\\w:.]*)\\s*=(.*?)(\\s#.*)?");

  /** As a shell parts them; a comment is one word. */
  private static final Pattern WORD = Pattern.compile("#.*|(?:\"[^\"]*\"|'[^']*'|\\S)++");

  private McaFile() {}

  static List<Assignment> read(Path file) throws IOException {
    String text = Assignment.textOf(file);
    if (COMMAND.matcher(text).find()) {
      return ofCommands(file, text);
    }
    List<Assignment> parameters = new ArrayList<>();
    Assignment.parse(file, text).forEach(line -> parameters.add(withoutPrefix(line)));
    return parameters;
  }

  static Assignment withoutPrefix(Assignment variable) {
    String name = variable.key.substring(variable.isUnder(VARIABLE) ? VARIABLE.length() : 0);
    return new Assignment(name, variable.value, variable.place);
  }

  /** A command may be wrapped anywhere, with or without backslashes. Other words are not ours. */
  private static List<Assignment> ofCommands(Path file, String text) {
    Deque<Word> words = new ArrayDeque<>();
    String[] lines = text.replace('\ufeff', ' ').replace('\u00a0', ' ').split("\\R", -1);
    for (int i = 0; i < lines.length; i++) {
      String place = file + " line " + (i + 1);
      Matcher parameter = PARAMETER_LINE.matcher(lines[i]);
      if (parameter.matches()) {
        words.add(new Word(VARIABLE + parameter.group(1) + "=" + parameter.group(2), place));
      } else {
        WORD.matcher(lines[i].stripTrailing().replaceFirst("\\\\$", ""))
            .results()
            .filter(word -> !word.group().startsWith("#"))
            .forEach(word -> words.add(new Word(word.group().replaceAll("[\"']", ""), place)));
      }
    }
    List<Assignment> parameters = new ArrayList<>();
    while (!words.isEmpty()) {
      Word word = words.remove();
      if (FLAG.matcher(word.text).matches()) {
        parameters.add(new Assignment(argument(words, word), value(words, word), word.place));
      } else if (word.text.startsWith(VARIABLE) && word.text.contains("=")) {
        String[] parts = word.text.split("=", 2);
        parameters.add(withoutPrefix(new Assignment(parts[0], parts[1], word.place)));
      }
    }
    return parameters;
  }

  /** A list that was wrapped after a comma goes on in the next word. */
  private static String value(Deque<Word> words, Word flag) {
    StringBuilder value = new StringBuilder(argument(words, flag));
    while (value.toString().endsWith(",")
        && !words.isEmpty()
        && !words.element().text.startsWith("-")) {
      value.append(words.remove().text);
    }
    return value.toString();
  }

  private static String argument(Deque<Word> words, Word flag) {
    if (words.isEmpty() || words.element().text.matches("--?[a-zA-Z].*")) {
      throw new IllegalArgumentException(flag.place + ": expected --mca NAME VALUE");
    }
    return words.remove().text;
  }

  private static final class Word {
    final String text;
    final String place;

    Word(String text, String place) {
      this.text = text;
      this.place = place;
    }
  }
}
