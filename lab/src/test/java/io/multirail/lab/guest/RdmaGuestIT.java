package io.multirail.lab.guest;

import static org.junit.jupiter.api.Assumptions.abort;

import io.multirail.lab.LongRun;
import io.multirail.lab.Project;
import io.multirail.lab.release.LastRelease;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** The transport and the engine on real kernel verbs. */
class RdmaGuestIT {
  @TestFactory
  List<DynamicTest> builtin() throws IOException {
    Guest.require();
    return Guest.run(
        "rdma",
        Map.of(),
        StreamCases.class,
        WiringCases.class,
        FabricCases.class,
        Contracts.Roce.class,
        Contracts.Iwarp.class,
        IpsecCases.class);
  }

  /** Each case starts a JVM of its own, which takes half a minute in the guest. */
  @LongRun
  @TestFactory
  List<DynamicTest> crippledHosts() throws IOException {
    Guest.require();
    return Guest.run("crippled", Map.of(), CrippledHostCases.class);
  }

  @LongRun
  @TestFactory
  List<DynamicTest> contractsWithEightMibOfMemlock() throws IOException {
    Guest.require();
    return Guest.run(
        "memlock",
        List.of("prlimit", "--memlock=" + (8 << 20), "setpriv", "--bounding-set", "-ipc_lock"),
        Map.of(),
        List.of(Contracts.Roce.class.getName(), Contracts.Iwarp.class.getName()));
  }

  @LongRun
  @TestFactory
  List<DynamicTest> selftestAndTheLatestRelease() throws IOException {
    Guest.require();
    Map<String, Path> properties =
        Map.of(
            OtherProcessCases.RELEASE, LastRelease.require().home(),
            OtherProcessCases.BAD_CARD, Project.preloadable("lab/src/test/c/bad-card.c"));
    return Guest.run("processes", properties, OtherProcessCases.class);
  }

  /** In a guest of their own, since they delete a device. */
  @LongRun
  @TestFactory
  List<DynamicTest> changingHosts() throws IOException {
    Guest.require();
    return Guest.run("changing", Map.of(), ChangingHostCases.class);
  }

  /** The one skip that CI allows, as no distribution packages the library. */
  @TestFactory
  List<DynamicTest> disni() throws IOException {
    if (Arrays.stream(System.getProperty("java.library.path").split(":", -1))
        .noneMatch(folder -> Files.exists(Path.of(folder, "libdisni.so")))) {
      String why = "libdisni.so is not on java.library.path, so the DiSNI binding is not tested";
      System.err.println("Skipped: " + why);
      abort(why);
    }
    Guest.require();
    return Guest.run(
        "disni",
        Map.of(),
        Contracts.DisniRoce.class,
        Contracts.DisniIwarp.class,
        Contracts.BuiltinFromDisniRoce.class,
        Contracts.DisniFromBuiltinRoce.class,
        Contracts.BuiltinFromDisniIwarp.class,
        Contracts.DisniFromBuiltinIwarp.class);
  }
}
