package io.multirail.rdma.disni;

import com.ibm.disni.util.MemoryUtils;
import com.ibm.disni.verbs.RdmaCm;
import com.ibm.disni.verbs.RdmaEventChannel;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.CausedException;
import io.multirail.rdma.verbs.Binding;
import io.multirail.rdma.verbs.Device;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.nio.ByteBuffer;

/** DiSNI's verbs layer, over the site's {@code libdisni}. */
public final class DisniBinding implements Binding {
  private DisniBinding() {}

  /** Fails with the cause and the fix if this JVM or host cannot run DiSNI. */
  public static Binding load() throws IOException {
    try {
      System.loadLibrary("disni");
      MemoryUtils.getAddress(ByteBuffer.allocateDirect(1));
    } catch (UnsatisfiedLinkError e) {
      throw new CausedException(
          Code.UNUSABLE,
          "rdma.binding=disni needs libdisni, which does not load (" + e.getMessage() + ")",
          "put libdisni.so 2.1 on java.library.path, or set rdma.binding=builtin");
    } catch (IllegalAccessError e) {
      throw new CausedException(
          Code.UNUSABLE,
          "rdma.binding=disni needs the JVM option --add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
          "add it, or set rdma.binding=builtin");
    }
    // Not caught: DiSNI's own words for a library of the wrong version are the right ones.
    RdmaCm.open();
    try {
      RdmaEventChannel.createEventChannel().destroyEventChannel();
    } catch (IOException e) {
      throw Binding.noDevices(e);
    }
    return new DisniBinding();
  }

  @Override
  public Device open(InetAddress address, int completionEntries) throws IOException {
    if (!(address instanceof Inet4Address)) {
      throw new CausedException(Code.UNUSABLE, "DiSNI knows only IPv4", "set rdma.binding=builtin");
    }
    return new DisniDevice(address, completionEntries);
  }
}
