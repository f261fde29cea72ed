package io.multirail.spark.install;

import io.multirail.config.Assignment;
import io.multirail.config.Keys;
import io.multirail.config.Settings;
import io.multirail.config.SettingsException;
import io.multirail.config.WatchedFile;
import io.multirail.rail.Cause;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The driver's file of live settings, as it last was when it was good. */
final class ApplicationFile {
  private static final Logger LOG = LoggerFactory.getLogger(ApplicationFile.class);

  private final Optional<WatchedFile> file;
  private Settings inForce;
  private volatile List<Assignment> lines = List.of();

  /** Throws a {@link SettingsException} if the file is there and is bad. */
  ApplicationFile(Settings settings) {
    inForce = settings;
    Optional<Path> path =
        Optional.of(settings.get(Keys.APPLICATION_FILE))
            .filter(name -> !name.isEmpty())
            .map(Path::of);
    file = path.map(named -> new WatchedFile(named, this::take));
    path.ifPresent(this::readAtStart);
  }

  /** Any thread may ask. */
  List<Assignment> lines() {
    return lines;
  }

  /** One thread calls it, once a second. */
  void look() {
    file.ifPresent(WatchedFile::look);
  }

  Optional<Cause> refusal() {
    return file.flatMap(WatchedFile::refusal);
  }

  private void readAtStart(Path path) {
    try {
      take(Assignment.read(path));
    } catch (NoSuchFileException e) {
      LOG.info(
          "applicationFile {} does not exist yet; it is read once it does", path.toAbsolutePath());
    } catch (IOException e) {
      throw new SettingsException("applicationFile " + path + " cannot be read: " + e);
    }
  }

  private void take(List<Assignment> next) {
    Settings changed = inForce.withApplicationFile(next);
    changed.changesSince(inForce).values().forEach(each -> LOG.info("For all executors: {}", each));
    inForce = changed;
    lines = next;
  }
}
