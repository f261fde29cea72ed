package io.multirail.spark.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * The listings of a run of versions, packed once for all who ask. They are compressed, since
 * executors' rails differ in little but addresses and ports. Immutable.
 */
final class ListingPage implements Serializable {
  private static final long serialVersionUID = 1;

  /** Each new executor has the last page packed again, so a page is short. */
  static final int VERSIONS = 64;

  private final long firstVersion;
  private final byte[] packed;

  /**
   * @param listings by version, from {@code firstVersion} on and within {@link #VERSIONS} of it
   */
  ListingPage(long firstVersion, Map<Long, Listing> listings) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(new DeflaterOutputStream(bytes)))) {
      for (Map.Entry<Long, Listing> entry : listings.entrySet()) {
        Listing listing = entry.getValue();
        out.writeByte((int) (entry.getKey() - firstVersion));
        write(out, listing.executorId.getBytes(UTF_8));
        write(out, listing.advertisement);
        write(out, listing.whyNone.getBytes(UTF_8));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    this.firstVersion = firstVersion;
    this.packed = bytes.toByteArray();
  }

  /** Those that were published after that version. */
  List<Listing> after(long version) {
    List<Listing> listings = new ArrayList<>();
    try (DataInputStream in =
        new DataInputStream(
            new BufferedInputStream(new InflaterInputStream(new ByteArrayInputStream(packed))))) {
      for (int place = in.read(); place >= 0; place = in.read()) {
        Listing listing =
            new Listing(new String(read(in), UTF_8), read(in), new String(read(in), UTF_8));
        if (firstVersion + place > version) {
          listings.add(listing);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return listings;
  }

  private static void write(DataOutputStream out, byte[] field) throws IOException {
    out.writeInt(field.length);
    out.write(field);
  }

  private static byte[] read(DataInputStream in) throws IOException {
    return in.readNBytes(in.readInt());
  }
}
