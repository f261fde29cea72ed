package io.multirail.tcp;

import io.multirail.transport.Message;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.DefaultFileRegion;
import io.netty.handler.stream.ChunkedNioFile;
import java.io.IOException;
import java.util.function.Consumer;

/** Hands a message's parts to Netty without copying them, and ends the loan after the last. */
final class MessageWriter {
  /** A file is encrypted this much at a time, as the socket drains. */
  private static final int TLS_CHUNK_BYTES = 64 << 10;

  private MessageWriter() {}

  /** Called on the channel's event loop. Does not flush. */
  static void write(
      Message message, Channel channel, boolean encrypted, Consumer<Throwable> onFailure) {
    ChannelFuture last = channel.newSucceededFuture();
    try {
      for (Message.Part part : message.parts) {
        last = channel.write(wrap(part, encrypted));
        // A part that was not sent leaves a gap, so nothing behind it may be sent either.
        last.addListener(
            written -> {
              if (!written.isSuccess()) {
                onFailure.accept(written.cause());
                channel.unsafe().close(channel.voidPromise());
              }
            });
      }
    } catch (IOException e) {
      onFailure.accept(e);
      channel.unsafe().close(channel.voidPromise());
    }
    last.addListener(written -> message.release());
  }

  private static Object wrap(Message.Part part, boolean encrypted) throws IOException {
    if (part instanceof Message.BufferPart) {
      return Unpooled.wrappedBuffer(((Message.BufferPart) part).bytes());
    }
    // Netty would close the file, which is only on loan.
    Message.FilePart range = (Message.FilePart) part;
    if (encrypted) {
      return new ChunkedNioFile(range.file, range.position, range.length(), TLS_CHUNK_BYTES) {
        @Override
        public void close() {}
      };
    }
    return new DefaultFileRegion(range.file, range.position, range.length()) {
      @Override
      protected void deallocate() {}
    };
  }
}
