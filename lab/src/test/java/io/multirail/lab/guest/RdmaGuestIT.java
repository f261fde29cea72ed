package io.multirail.lab.guest;

import static org.junit.jupiter.api.Assumptions.abort;

import io.multirail.lab.Command;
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

  @LongRun
  @TestFactory
  List<DynamicTest> crowds() throws IOException {
    Guest.require();
    return Guest.run("crowds", Map.of(), CrowdCases.class);
  }

  /**
   * In a guest of their own, since they delete devices. AddressSanitizer ends the JVM at a fault.
   */
  @LongRun
  @TestFactory
  List<DynamicTest> changingHosts() throws IOException {
    Guest.require();
    Path classes = Project.newRunDirectory("sanitized");
    Path library =
        Files.createDirectories(classes.resolve("io/multirail/rdma/builtin/linux-amd64"))
            .resolve("libmultirail-verbs.so");
    String headers = "-I" + System.getProperty("java.home") + "/include";
    Command.of(
            "cc",
            "-fsanitize=address",
            "-g",
            "-shared",
            "-fPIC",
            headers,
            headers + "/linux",
            Project.root().resolve("rdma-transport/src/main/c/verbs.c"),
            "-o",
            library,
            "-lrdmacm",
            "-libverbs")
        .output(End.PATIENCE);
    List<String> wrapper =
        List.of(
            "env",
            "LD_PRELOAD="
                + Command.of("cc", "-print-file-name=libasan.so").output(End.PATIENCE).strip(),
            "ASAN_OPTIONS=handle_segv=0:detect_leaks=0",
            "JAVA_TOOL_OPTIONS=-Xbootclasspath/a:" + classes);
    return Guest.run("changing", wrapper, Map.of(), List.of(ChangingHostCases.class.getName()));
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
