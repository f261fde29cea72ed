package io.multirail.serve;

import io.multirail.memory.Pages;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;

/** What all the replies of one server draw on. */
final class ReplyResources {
  final BlockSource source;
  final LongSupplier clock;
  final Leases leases = new Leases();
  final DiskWork work;
  final OpenFiles files;
  final ReplyRoom room;

  ReplyResources(
      BlockSource source, Pages pages, int maxOpenFiles, Executor disk, LongSupplier clock) {
    this.source = source;
    this.clock = clock;
    work = new DiskWork(disk, clock);
    files = new OpenFiles(maxOpenFiles);
    room = new ReplyRoom(pages, maxOpenFiles, disk);
  }
}
