package io.multirail.serve;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The file that a path named at one moment, known by its inode, size and time of change. */
public final class FileVersion {
  public final Path path;
  private final BasicFileAttributes attributes;
  private volatile @Nullable Boolean writable;

  public FileVersion(Path path) throws IOException {
    this.path = path;
    attributes = Files.readAttributes(path, BasicFileAttributes.class);
  }

  public long modifiedMillis() {
    return attributes.lastModifiedTime().toMillis();
  }

  public long size() {
    return attributes.size();
  }

  /** Whether the path still names it, unchanged. Throws if the path names nothing. */
  public boolean isCurrent() throws IOException {
    return isSameAs(new FileVersion(path));
  }

  /** Whether this process may write it. The kernel is asked once. */
  boolean isWritable() {
    Boolean known = writable;
    if (known == null) {
      known = Files.isWritable(path);
      writable = known;
    }
    return known;
  }

  void requireCurrent() throws IOException {
    if (!isCurrent()) {
      throw new IOException(path + " was replaced during the fetch");
    }
  }

  boolean isSameAs(FileVersion other) {
    BasicFileAttributes now = other.attributes;
    return path.equals(other.path)
        && Objects.equals(now.fileKey(), attributes.fileKey())
        && now.size() == attributes.size()
        && now.lastModifiedTime().equals(attributes.lastModifiedTime());
  }
}
