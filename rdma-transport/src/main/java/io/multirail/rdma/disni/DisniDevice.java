package io.multirail.rdma.disni;

import com.ibm.disni.verbs.IbvMr;
import com.ibm.disni.verbs.IbvPd;
import com.ibm.disni.verbs.IbvQP;
import com.ibm.disni.verbs.IbvQPInitAttr;
import com.ibm.disni.verbs.IbvRecvWR;
import com.ibm.disni.verbs.IbvSendWR;
import com.ibm.disni.verbs.IbvSge;
import com.ibm.disni.verbs.RdmaCm;
import com.ibm.disni.verbs.RdmaCmEvent;
import com.ibm.disni.verbs.RdmaCmId;
import com.ibm.disni.verbs.RdmaConnParam;
import com.ibm.disni.verbs.RdmaEventChannel;
import com.ibm.disni.verbs.SVCRegMr;
import com.ibm.disni.verbs.impl.NatCmaIdPrivate;
import io.multirail.rdma.verbs.CmEvent;
import io.multirail.rdma.verbs.CompletionHandler;
import io.multirail.rdma.verbs.Device;
import io.multirail.rdma.verbs.Region;
import io.multirail.rdma.verbs.Resources;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A device through DiSNI's verbs layer. */
final class DisniDevice implements Device {
  /**
   * How often to look for connection events. No other thread may wait for them: DiSNI's table of
   * ids is not thread-safe, and fetching an event touches a queue pair that may be going.
   */
  private static final int EVENT_PERIOD_MS = 10;

  private static final int PAGE_BYTES = 4096;

  private final Resources resources = new Resources();
  private final Map<Long, RdmaCmId> ids;
  private final boolean hearsEvents;
  private final InetAddress address;
  private final RdmaEventChannel channel;
  private final IbvPd domain;
  private final DisniCompletions completions;

  DisniDevice(InetAddress address, int completionEntries) throws IOException {
    this.address = address;
    ids = new ConcurrentHashMap<>();
    hearsEvents = true;
    try {
      channel = RdmaEventChannel.createEventChannel();
      resources.add(channel::destroyEventChannel);
      // Binding finds the device, and the id hears of the device's removal.
      long anchor = bind(address, 0);
      resources.add(() -> destroy(anchor));
      if (find(anchor).getVerbs() == null) {
        throw new IOException("rdma_bind_addr: No such device");
      }
      domain = find(anchor).getVerbs().allocPd();
      resources.add(domain::deallocPd);
      completions = new DisniCompletions(domain.getContext(), completionEntries, resources);
    } catch (IOException e) {
      resources.close();
      throw e;
    }
  }

  private DisniDevice(DisniDevice first, int completionEntries) throws IOException {
    address = first.address;
    ids = first.ids;
    hearsEvents = false;
    channel = first.channel;
    domain = first.domain;
    try {
      completions = new DisniCompletions(domain.getContext(), completionEntries, resources);
    } catch (IOException e) {
      resources.close();
      throw e;
    }
  }

  @Override
  public Device openQueue(int completionEntries, int number) throws IOException {
    return new DisniDevice(this, completionEntries);
  }

  @Override
  public Region register(int bytes) throws IOException {
    ByteBuffer memory;
    try {
      // Aligned, so that it pins no more pages than the budget counts.
      memory =
          ByteBuffer.allocateDirect(bytes + PAGE_BYTES)
              .alignedSlice(PAGE_BYTES)
              .limit(bytes)
              .slice();
    } catch (OutOfMemoryError e) {
      throw new IOException("DiSNI needs a larger -XX:MaxDirectMemorySize", e);
    }
    SVCRegMr call = domain.regMr(memory, IbvMr.IBV_ACCESS_LOCAL_WRITE).execute();
    IbvMr mr = call.getMr();
    call.free();
    return new Region(
        memory, mr.getAddr(), mr.getLkey(), () -> Resources.destroy(() -> mr.deregMr().execute()));
  }

  @Override
  public long bind(InetAddress at, int port) throws IOException {
    long id = remember(channel.createId(RdmaCm.RDMA_PS_TCP));
    try {
      find(id).bindAddr(new InetSocketAddress(at, port));
      return id;
    } catch (IOException e) {
      destroy(id);
      throw ofBinding(e);
    }
  }

  @Override
  public int listen(long id) throws IOException {
    try {
      find(id).listen(BACKLOG);
    } catch (IOException e) {
      throw ofBinding(e);
    }
    return ((InetSocketAddress) find(id).getSource()).getPort();
  }

  @Override
  public void resolveAddress(long id, InetSocketAddress remote) throws IOException {
    find(id).resolveAddr(null, remote, RESOLVE_TIMEOUT_MS);
  }

  @Override
  public void resolveRoute(long id) throws IOException {
    find(id).resolveRoute(ROUTE_TIMEOUT_MS);
  }

  @Override
  public void createQueuePair(long id, int maxSends, int maxReceives) throws IOException {
    IbvQPInitAttr attributes = new IbvQPInitAttr();
    attributes.setQp_type(IbvQP.IBV_QPT_RC);
    attributes.setSend_cq(completions.queue);
    attributes.setRecv_cq(completions.queue);
    attributes.cap().setMax_send_wr(maxSends);

    attributes.cap().setMax_recv_wr(maxReceives);
    find(id).createQP(domain, attributes);
  }

  @Override
  public void connect(long id) throws IOException {
    RdmaConnParam parameters = new RdmaConnParam();
    parameters.setRetry_count((byte) RETRIES);
    find(id).connect(parameters);
  }

  @Override
  public void accept(long id) throws IOException {
    find(id).accept(new RdmaConnParam());
  }

  /** DiSNI does not tell which card it is. */
  @Override
  public boolean destroysSafely() {
    return false;
  }

  @Override
  public void stop(long id) {
    RdmaCmId going = find(id);
    if (going.getQp() != null) {
      Resources.destroy(going::disconnect);
    }
  }

  @Override
  public boolean destroy(long id) {
    RdmaCmId gone = find(id);
    ids.remove(id);
    if (gone.getQp() != null) {
      Resources.destroy(gone::destroyQP);
    }
    Resources.destroy(gone::destroyId);
    return true;
  }

  @Override
  public void postSends(long id, long tag, List<Region> regions) throws IOException {
    List<IbvSendWR> work = new ArrayList<>(regions.size());
    for (Region region : regions) {
      IbvSendWR send = new IbvSendWR();
      send.setWr_id(tag);
      send.setOpcode(IbvSendWR.IBV_WR_SEND);
      send.setSend_flags(IbvSendWR.IBV_SEND_SIGNALED);
      send.setSg_list(describe(region));
      work.add(send);
    }
    find(id).getQp().postSend(work, null).execute().free();
  }

  @Override
  public void postReceives(long id, long tag, List<Region> regions) throws IOException {
    List<IbvRecvWR> work = new ArrayList<>(regions.size());
    for (Region region : regions) {
      IbvRecvWR receive = new IbvRecvWR();
      receive.setWr_id(tag);
      receive.setSg_list(describe(region));
      work.add(receive);
    }
    find(id).getQp().postRecv(work, null).execute().free();
  }

  @Override
  public int poll(CompletionHandler handler) throws IOException {
    return completions.poll(handler);
  }

  @Override
  public @Nullable CmEvent nextEvent() throws IOException {
    RdmaCmEvent event = channel.getCmEvent(0);
    if (event == null) {
      return null;
    }
    CmEvent.Type type = CmEvent.Type.of(event.getEvent());
    return type == CmEvent.Type.CONNECT_REQUEST
        ? new CmEvent(
            type, 0, remember(event.getConnIdPriv()), handle(event.getListenIdPriv()), false)
        : new CmEvent(type, 0, handle(event.getConnIdPriv()), 0, false);
  }

  @Override
  public void await(int timeoutMs) throws IOException {
    if (timeoutMs != 0) {
      completions.await(hearsEvents ? EVENT_PERIOD_MS : timeoutMs);
    }
  }

  @Override
  public void wake() {
    completions.wake();
  }

  @Override
  public void close() {
    resources.close();
  }

  private RdmaCmId find(long id) {
    return Objects.requireNonNull(ids.get(id));
  }

  private long remember(RdmaCmId id) {
    ids.put(handle(id), id);
    return handle(id);
  }

  private static long handle(RdmaCmId id) {
    return ((NatCmaIdPrivate) id).getObjId();
  }

  @SuppressWarnings({"JdkObsolete", "NonApiType"}) // DiSNI takes no other list.
  private static LinkedList<IbvSge> describe(Region region) {
    IbvSge piece = new IbvSge();
    piece.setAddr(region.address);
    piece.setLength(region.bytes.limit());
    piece.setLkey(region.localKey);
    return new LinkedList<>(List.of(piece));
  }

  /** DiSNI gives no error number, so any failure to bind or listen has another port tried. */
  private static IOException ofBinding(IOException e) {
    return new BindException(String.valueOf(e.getMessage()).strip());
  }
}
