package io.multirail.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.rail.RailKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Keeps the tables of docs/settings.md equal to the declarations. */
class SettingsPageTest {
  private static final Pattern ROW =
      Pattern.compile("(?m)^\\| `([\\w.]+)`[^|]*\\| ([^|]*)\\| (\\*Live\\.\\* )?\\S");

  @Test
  void thePageListsEverySettingWithItsDefault() throws IOException {
    List<String> declared = new ArrayList<>();
    for (Setting<?> setting : Keys.general()) {
      String value = setting.defaultText.isEmpty() ? "" : "`" + setting.defaultText + "`";
      declared.add(setting + " " + value + " " + setting.live);
    }
    for (RailProperty property : RailProperty.values()) {
      declared.add(
          "KIND.%s RDMA `%s`, TCP `%s` true"
              .formatted(
                  property,
                  property.of(RailKind.IB).defaultText,
                  property.of(RailKind.TCP).defaultText));
    }
    String page = Files.readString(Path.of("..", "docs", "settings.md"));

    assertThat(ROW.matcher(page).results())
        .map(row -> row.group(1) + " " + row.group(2).strip() + " " + (row.group(3) != null))
        .containsExactlyInAnyOrderElementsOf(declared);
  }
}
