package io.multirail.rdma.builtin;

import io.multirail.host.BundledLibrary;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.CausedException;
import io.multirail.rdma.verbs.Binding;
import io.multirail.rdma.verbs.Device;
import java.io.IOException;
import java.net.InetAddress;

/** The project's own JNI layer, loaded from inside the jar. */
public final class BuiltinBinding implements Binding {
  private static boolean loaded;

  private BuiltinBinding() {}

  /** Fails with the cause and the fix if this jar or host cannot do RDMA. */
  public static synchronized Binding load() throws IOException {
    if (!loaded) {
      loadLibrary(BundledLibrary.platform());
      loaded = true;
    }
    try {
      NativeVerbs.destroyEventChannel(NativeVerbs.createEventChannel());
    } catch (IOException e) {
      throw Binding.noDevices(e);
    }
    return new BuiltinBinding();
  }

  @Override
  public Device open(InetAddress address, int completionEntries) throws IOException {
    return new BuiltinDevice(address, completionEntries);
  }

  static void loadLibrary(String platform) throws IOException {
    try {
      if (!BundledLibrary.load(BuiltinBinding.class, platform + "/libmultirail-verbs.so")) {
        throw new CausedException(
            Code.UNUSABLE,
            "this jar has no RDMA binding for " + platform,
            "build it on such a Linux host with gcc, libibverbs-dev and librdmacm-dev, or for aarch64 with -Drdma.cc.aarch64=aarch64-linux-gnu-gcc");
      }
    } catch (UnsatisfiedLinkError e) {
      throw new CausedException(
          Code.UNUSABLE,
          "the verbs libraries do not load (" + e.getMessage() + ")",
          "install libibverbs1, librdmacm1 and ibverbs-providers (RHEL: libibverbs and librdmacm), and keep java.io.tmpdir off noexec mounts");
    }
  }
}
