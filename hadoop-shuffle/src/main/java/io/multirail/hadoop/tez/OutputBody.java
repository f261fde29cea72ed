package io.multirail.hadoop.tez;

import io.multirail.block.BulkStream;
import io.multirail.hadoop.HostOutputs;
import io.multirail.hadoop.Lengths;
import io.multirail.hadoop.RailFailure;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Iterator;
import java.util.Objects;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableUtils;

/**
 * Map outputs as Hadoop's handler sends them: each a header and its bytes. No read spans two of
 * those, so Tez's buffer takes no output that Tez may not want yet. One thread reads, and any may
 * close.
 */
final class OutputBody extends BulkStream {
  /** In place of an output's name, this has Tez run its producer again. */
  private static final String LOST = "DISK_ERROR_EXCEPTION: ";

  private static final int MAX_LOST_CHARS = 300;

  /** Hears on the reading thread how each output ends. */
  interface Listener {
    void onWhole(String map, long bytes);

    /** Returns what the reader is to get. */
    IOException onFailure(String map, RailFailure failure);

    /** On any thread, perhaps more than once. */
    void onClosed(OutputBody body);
  }

  private final HostOutputs outputs;
  private final Iterator<String> maps;
  private final int reduce;
  private final Listener listener;
  private InputStream header = InputStream.nullInputStream();
  private String map = "";
  private long storedBytes;
  private long leftBytes;
  private boolean ended;
  private volatile boolean closed;

  OutputBody(HostOutputs outputs, OutputRequest request, Listener listener) {
    this.outputs = outputs;
    this.listener = listener;
    maps = request.maps.iterator();
    reduce = request.reduce;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (header.available() == 0 && leftBytes == 0 && !nextOutput()) {
      return -1;
    }
    if (header.available() > 0) {
      return header.read(into, offset, length);
    }
    int count;
    try {
      count = outputs.read(into, offset, (int) Math.min(length, leftBytes));
    } catch (IOException e) {
      throw closed ? e : listener.onFailure(map, outputs.blame(map, e));
    }
    if (count < 0) {
      throw new EOFException(map + " ends early");
    }
    leftBytes -= count;
    if (leftBytes == 0) {
      listener.onWhole(map, storedBytes);
    }
    return count;
  }

  @Override
  public void close() throws IOException {
    closed = true;
    listener.onClosed(this);
    outputs.close();
  }

  /** Tez takes the outputs in the order of its request, so none can follow one that is missing. */
  private boolean nextOutput() throws IOException {
    if (ended || !maps.hasNext()) {
      return false;
    }
    map = maps.next();
    Lengths lengths = outputs.found().get(map);
    if (lengths == null) {
      ended = true;
      String why = String.valueOf(Objects.requireNonNull(outputs.missing().get(map)).getMessage());
      header = headerOf(LOST + StringUtils.abbreviate(why, MAX_LOST_CHARS), 0, 0);
    } else {
      header = headerOf(map, lengths.storedBytes, lengths.decompressedBytes);
      storedBytes = lengths.storedBytes;
      leftBytes = storedBytes;
    }
    return true;
  }

  private InputStream headerOf(String name, long stored, long decompressed) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    Text.writeString(out, name);
    WritableUtils.writeVLong(out, stored);
    WritableUtils.writeVLong(out, decompressed);
    WritableUtils.writeVInt(out, reduce);
    return new ByteArrayInputStream(bytes.toByteArray());
  }
}
