package io.multirail.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.Cidr;
import io.multirail.rail.Rail;
import io.multirail.rail.RailKind;
import io.multirail.wire.TransferFrames.Data;
import io.multirail.wire.TransferFrames.Failed;
import io.multirail.wire.TransferFrames.Open;
import io.multirail.wire.TransferFrames.Opened;
import io.multirail.wire.TransferFrames.Read;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.lifecycle.BeforeTry;

/** Whatever the bytes, the decoder gives the frames that were sent or a ProtocolException. */
class FrameDecoderFuzzTest {
  private final List<ByteBuffer> decoded = new ArrayList<>();
  private FrameDecoder decoder;

  @BeforeTry
  void startAfresh() {
    decoded.clear();
    decoder = new FrameDecoder(this::encodeAgain);
  }

  @Property(seed = "1", tries = 300)
  void framesSurviveAnyChunking(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    decoder.trustPeer();
    List<ByteBuffer> headers = new ArrayList<>();
    ByteArrayOutputStream stream = new ByteArrayOutputStream();
    for (int i = 0; i < 10; i++) {
      headers.add(anyHeader(random));
      stream.write(headers.get(i).array(), 0, headers.get(i).limit());
      stream.write(new byte[headers.get(i).getInt(4)]);
    }

    byte[] bytes = stream.toByteArray();
    for (int at = 0, count; at < bytes.length; at += count) {
      count = Math.min(bytes.length - at, 1 + random.nextInt(random.nextBoolean() ? 9 : 900));
      decoder.onBytes(ByteBuffer.wrap(bytes, at, count));
    }

    assertThat(decoded).isEqualTo(headers);
  }

  @Property(seed = "2", tries = 2_000)
  void aFlippedBitNeverPassesForAFrame(@ForAll long seed) {
    Random random = new Random(seed);
    ByteBuffer header = anyHeader(random);
    int at = random.nextInt(header.limit());
    header.put(at, (byte) (header.get(at) ^ 1 << random.nextInt(8)));

    // A longer length is noticed once the bytes that it claims have come.
    assertThatThrownBy(
            () -> {
              decoder.onBytes(header);
              decoder.onBytes(ByteBuffer.allocate(Protocol.MAX_HANDSHAKE_HEADER_BYTES));
            })
        .isInstanceOf(ProtocolException.class);
    assertThat(decoded).isEmpty();
  }

  @Property(seed = "3", tries = 20_000)
  void mangledFieldsUnderARightChecksumAreDecodedOrRefused(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    ByteBuffer header = anyHeader(random);
    int length = random.nextBoolean() ? header.limit() : 13 + random.nextInt(header.limit() - 12);
    for (int edits = random.nextInt(4); edits > 0; edits--) {
      header.put(
          8 + random.nextInt(length - 12), (byte) (random.nextBoolean() ? -1 : random.nextInt(16)));
    }
    byte[] covered = new byte[length - 4];
    header.putInt(0, length).putInt(4, 0).get(0, covered);
    header.putInt(length - 4, FrameWriter.crc(covered, covered.length));

    try {
      decoder.onBytes(header.limit(length));
      assertThat(decoded).hasSize(1);
    } catch (ProtocolException refused) {
      assertThat(refused).hasNoCause().message().isNotBlank();
    }
  }

  @Example
  void theLargestOpenFitsAndIsRefusedBeforeTheHandshake() throws IOException {
    List<String> ids =
        Collections.nCopies(Protocol.MAX_BLOCKS_PER_OPEN, "x".repeat(Protocol.MAX_ID_BYTES));
    ByteBuffer open = new Open(1, 0, ids).encode();

    assertThatThrownBy(() -> new FrameDecoder(this::encodeAgain).onBytes(open.slice(0, 8)))
        .isInstanceOf(ProtocolException.class);
    decoder.trustPeer();
    decoder.onBytes(open.duplicate());
    assertThat(decoded).containsExactly(open);
  }

  private PayloadSink encodeAgain(FrameType type, Fields in, int payloadBytes) throws IOException {
    ByteBuffer header =
        switch (type) {
          case HELLO -> HandshakeFrames.Hello.decode(in).encode();
          case CHALLENGE -> HandshakeFrames.challenge(HandshakeFrames.decodeChallenge(in));
          case PROOF -> ByteBuffer.wrap(HandshakeFrames.decodeProof(in));
          case WELCOME -> ByteBuffer.wrap(HandshakeFrames.Welcome.decode(in).mac);
          case REFUSED -> HandshakeFrames.refused(HandshakeFrames.decodeRefused(in));
          case OPEN -> Open.decode(in).encode();
          case OPENED -> Opened.decode(in).encode();
          case READ -> Read.decode(in).encode();
          case DATA -> Data.decode(in).encode(payloadBytes);
          case FAILED -> Failed.decode(in).encode();
          case RELEASE -> TransferFrames.release(TransferFrames.decodeRelease(in));
          case PING -> TransferFrames.ping();
          case PONG -> TransferFrames.pong();
          case RAILS -> HandshakeFrames.rails(HandshakeFrames.decodeRails(in));
        };
    return () -> decoded.add(header);
  }

  private static ByteBuffer anyHeader(Random random) {
    int id = random.nextInt();
    String text = "é€".repeat(random.nextInt(6));
    UUID process = new UUID(random.nextLong(), random.nextLong());
    long[] lengths = random.longs(1 + random.nextInt(40), -1, 100).toArray();
    return switch (random.nextInt(11)) {
      case 0 ->
          new HandshakeFrames.Hello(process, process, new byte[32], true, false, text).encode();
      case 1 -> HandshakeFrames.challenge(new byte[32]);
      case 2 -> HandshakeFrames.refused(new Cause(Code.REFUSED, text));
      case 3 -> new Open(id, 9, Collections.nCopies(lengths.length, text)).encode();
      case 4 -> new Opened(id, random.nextInt(2), id, new BatchLayout(lengths), text, 0).encode();
      case 5 -> new Read(id, random.nextLong(), random.nextLong(), 1 + random.nextInt(99)).encode();
      case 6 -> new Data(id, id, random.nextLong()).encode(random.nextInt(2_000));
      case 7 -> new Failed(id, Failed.BUSY, text).encode();
      case 8 -> TransferFrames.release(random.nextLong());
      case 9 -> {
        Rail rail =
            Rail.builder("eth0", RailKind.TCP, Cidr.parse("10.0.0.1/24")).maxRateMbps(20).build();
        Rail linkLocal = rail.at(Cidr.parse("fe80::1/64")).standsFor(rail.subnet).build();
        yield HandshakeFrames.rails(
            new Advertisement(process, text, Map.of())
                .revised(Map.of(rail.withAlternates(List.of(linkLocal)), 7400)));
      }
      default -> TransferFrames.ping();
    };
  }
}
