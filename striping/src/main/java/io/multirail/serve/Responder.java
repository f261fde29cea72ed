package io.multirail.serve;

import io.multirail.transport.Message;
import io.multirail.transport.SendMemory;
import io.multirail.wire.TransferFrames.Data;
import io.multirail.wire.TransferFrames.Failed;
import io.multirail.wire.TransferFrames.Open;
import io.multirail.wire.TransferFrames.Opened;
import io.multirail.wire.TransferFrames.Read;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns one connection's requests into replies. Runs on disk threads, several at once. */
final class Responder {
  private static final Logger LOG = LoggerFactory.getLogger(Responder.class);

  @FunctionalInterface
  private interface Header {
    ByteBuffer encode(int payloadCrc);
  }

  @FunctionalInterface
  private interface Stage {
    void run() throws IOException;
  }

  private final Server server;
  private final Client client;
  private final boolean checksums;
  private final LongAdder servedBytes;

  Responder(Server server, Client client, boolean checksums, LongAdder servedBytes) {
    this.server = server;
    this.client = client;
    this.checksums = checksums;
    this.servedBytes = servedBytes;
  }

  void open(Open request, ReplyQueue.Turn turn) {
    OpenBatch.Search search = new OpenBatch.Search(server.source, client.appId, request.blockIds);
    Stage answer = () -> opened(request, new OpenBatch(search), turn);
    DiskWork.Ending ending = failure -> orRefuse(request.requestId, turn, failure, answer);
    server.work.forEach(request.blockIds.size(), search::find, ending);
  }

  void read(Read request, ReplyQueue.Turn turn) {
    int id = request.requestId;
    OpenBatch batch = server.leases.use(client, request.leaseId, server.nowNanos());
    if (batch == null) {
      turn.send(new Failed(id, Failed.LEASE_GONE, "the lease has ended").encode());
      return;
    }
    Header header = crc -> new Data(id, crc, turn.nanosSoFar()).encode(request.length);
    orRefuse(
        id,
        turn,
        null,
        () -> send(id, batch.bodyOf(request.offset, request.length), false, header, turn));
  }

  void release(long leaseId) {
    server.leases.release(client, leaseId);
  }

  private void opened(Open request, OpenBatch batch, ReplyQueue.Turn turn) throws IOException {
    int id = request.requestId;
    long total = batch.layout.totalBytes();
    boolean eager = total <= request.eagerBytes;
    long lease =
        eager
            ? Opened.NO_LEASE
            : server.leases.grant(client, batch, turn::isClosed, server.nowNanos());
    Header header =
        crc -> new Opened(id, lease, crc, batch.layout, batch.problem, turn.nanosSoFar()).encode();
    send(id, batch.bodyOf(0, eager ? (int) total : 0), true, header, turn);
  }

  private void send(
      int id, ReplyBody body, boolean justFound, Header header, ReplyQueue.Turn turn) {
    SendMemory card = turn.sendMemory();
    boolean staged = body.tryStageIn(card);
    Runnable release =
        () -> {
          body.release();
          if (!staged) {
            server.room.leave(body);
          }
        };
    DiskWork.Ending finish =
        failure -> {
          if (!orRefuse(id, turn, failure, () -> turn.send(seal(body, header), release))) {
            release.run();
          }
        };
    DiskWork.Step readPart =
        index -> {
          turn.requireOpen();
          body.parts.get(index).read(server.files, server.ahead, card, justFound);
        };
    Runnable read = () -> server.work.forEach(body.parts.size(), readPart, finish);
    if (staged) {
      read.run();
    } else {
      server.room.enter(body, read);
    }
  }

  private List<Message.Part> seal(ReplyBody body, Header header) throws IOException {
    List<Message.Part> parts = body.payload();
    int crc = checksums ? ReplyBody.crcOf(parts) : 0;
    for (Message.Part part : parts) {
      servedBytes.add(part.length());
    }
    parts.add(0, new Message.BufferPart(header.encode(crc)));
    return parts;
  }

  /** Goes on, or else tells the peer of the failure. Returns whether all went well. */
  private static boolean orRefuse(
      int id, ReplyQueue.Turn turn, @Nullable Throwable earlier, Stage next) {
    Throwable failure = earlier;
    if (failure == null) {
      try {
        next.run();
        return true;
      } catch (IOException | RuntimeException | Error e) {
        failure = e;
      }
    }
    if (failure instanceof Error) {
      LOG.error("Could not serve a block", failure);
    }
    int code = failure instanceof Leases.FullException ? Failed.BUSY : Failed.UNAVAILABLE;
    turn.send(new Failed(id, code, failure.toString()).encode());
    return false;
  }
}
