package io.multirail.memory;

import io.multirail.block.BulkStream;
import io.multirail.transport.Loan;
import io.multirail.wire.BatchLayout;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A batch laid over segments of memory, regardless of block boundaries. */
final class MemoryLanding implements Landing {
  private static final int SEGMENT_BYTES = PagePool.PAGE_BYTES;

  private final PagePool pages;
  private final Segment[] segments;

  /** Takes over a reservation of {@link Segment#footprint} bytes. */
  MemoryLanding(BatchLayout layout, PagePool pages) {
    this.pages = pages;
    long total = layout.totalBytes();
    segments = new Segment[Math.toIntExact((total + SEGMENT_BYTES - 1) / SEGMENT_BYTES)];
    for (int i = 0; i < segments.length; i++) {
      int bytes = (int) Math.min(SEGMENT_BYTES, total - (long) i * SEGMENT_BYTES);
      segments[i] = new Segment(pages, bytes, total);
    }
    for (int block = 0; block < layout.blockCount(); block++) {
      for (long at = layout.start(block); at < layout.end(block); at = nextSegmentStart(at)) {
        segmentAt(at).addBlock();
      }
    }
  }

  @Override
  public Writer writerAt(long offset) {
    return new Writer() {
      private long at = offset;

      @Override
      public void write(ByteBuffer bytes) {
        pages.countCopied(bytes.remaining());
        int end = bytes.limit();
        while (bytes.position() < end) {
          ByteBuffer view = segmentAt(at).viewFrom(withinSegment(at));
          int count = Math.min(view.remaining(), end - bytes.position());
          view.put(bytes.limit(bytes.position() + count));
          bytes.limit(end);
          advance(count);
        }
      }

      @Override
      public void adopt(ByteBuffer bytes, Loan loan) {
        int end = bytes.limit();
        int wastedBytes = loan.capacity() - bytes.remaining();
        while (bytes.position() < end) {
          int count = Math.min(end - bytes.position(), SEGMENT_BYTES - withinSegment(at));
          ByteBuffer run = bytes.limit(bytes.position() + count).slice();
          if (segmentAt(at).tryKeep(withinSegment(at), run, loan, wastedBytes)) {
            bytes.position(bytes.limit());
            at += count;
            wastedBytes = 0;
          } else {
            write(bytes);
          }
          bytes.limit(end);
        }
      }

      @Override
      public @Nullable ByteBuffer zone() {
        ByteBuffer view = segmentAt(at).viewFrom(withinSegment(at));
        return view.isDirect() ? view : null;
      }

      @Override
      public void advance(int bytes) {
        segmentAt(at).onWritten(withinSegment(at), bytes);
        at += bytes;
      }
    };
  }

  /** Each read fills its request, since native readers ignore the count. */
  @Override
  public InputStream openStream(long start, long end) {
    return new BulkStream() {
      private long at = start;

      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, into.length);
        int wanted = (int) Math.min(length, end - at);
        for (int done = 0; done < wanted; ) {
          int count = segmentAt(at).read(withinSegment(at), into, offset + done, wanted - done);
          at += count;
          done += count;
        }
        return wanted == 0 && length > 0 ? -1 : wanted;
      }

      @Override
      public long skip(long bytes) {
        long count = Math.max(0, Math.min(bytes, end - at));
        at += count;
        return count;
      }

      @Override
      public int available() {
        return (int) Math.min(Integer.MAX_VALUE, end - at);
      }
    };
  }

  @Override
  public void free(long start, long end) {
    for (long at = start; at < end; at = nextSegmentStart(at)) {
      segmentAt(at).removeBlock();
    }
  }

  private Segment segmentAt(long offset) {
    return segments[(int) (offset / SEGMENT_BYTES)];
  }

  private static int withinSegment(long offset) {
    return (int) (offset % SEGMENT_BYTES);
  }

  private static long nextSegmentStart(long offset) {
    return (offset / SEGMENT_BYTES + 1) * SEGMENT_BYTES;
  }
}
