package io.multirail.lab.tez;

import java.nio.ByteBuffer;
import org.apache.tez.runtime.api.ProcessorContext;
import org.apache.tez.runtime.library.api.KeyValueWriter;
import org.apache.tez.runtime.library.processor.SimpleProcessor;

/** Writes its {@link Records}. Its payload is their number, and its side of a join. */
public final class Producer extends SimpleProcessor {
  public Producer(ProcessorContext context) {
    super(context);
  }

  @Override
  public void run() throws Exception {
    ByteBuffer payload = getContext().getUserPayload().getPayload();
    int count = payload.getInt();
    Records records = new Records(getContext().getTaskIndex(), payload.getInt());
    KeyValueWriter out = (KeyValueWriter) getOutputs().values().iterator().next().getWriter();
    for (int i = 0; i < count; i++) {
      records.next();
      out.write(records.key, records.value);
    }
  }
}
