package io.multirail.hadoop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalDirAllocator;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.mapred.AMFeedback;
import org.apache.hadoop.mapred.Counters;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MROutputFiles;
import org.apache.hadoop.mapred.MapTaskCompletionEventsUpdate;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.ReduceTask;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapred.TaskCompletionEvent;
import org.apache.hadoop.mapred.TaskStatus;
import org.apache.hadoop.mapred.TaskUmbilicalProtocol;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.security.token.JobTokenSecretManager;
import org.apache.hadoop.util.Progress;

/** Runs a shuffle plugin as a reduce task would, and stands in for the application master. */
final class TestReducer {
  final Counters counters = new Counters();
  final List<TaskAttemptID> reportedFailures = new CopyOnWriteArrayList<>();
  volatile Runnable onProgress = () -> {};
  volatile Runnable onReportedFailure = () -> {};

  private final JobConf conf;
  private final TaskAttemptID id;
  private final List<TaskCompletionEvent> events = new CopyOnWriteArrayList<>();

  TestReducer(JobConf conf, JobID job) {
    this.conf = conf;
    id = new TaskAttemptID(job.getJtIdentifier(), job.getId(), TaskType.REDUCE, 1, 0);
  }

  void hear(TaskAttemptID map, TaskCompletionEvent.Status status, TestNode node) {
    String url = "http://127.0.0.1:" + node.port;
    events.add(new TaskCompletionEvent(events.size(), map, 0, true, status, url));
  }

  long counter(String name) {
    return counters.findCounter(CounterNames.GROUP, name).getValue();
  }

  /** The keys in the order of the merge. Each value is checked. */
  List<Integer> run(ShuffleConsumerPlugin<IntWritable, BytesWritable> plugin)
      throws IOException, InterruptedException {
    plugin.init(context());
    RawKeyValueIterator records = plugin.run();
    List<Integer> keys = new ArrayList<>();
    BytesWritable value = new BytesWritable();
    while (records.next()) {
      int key = records.getKey().readInt();
      value.readFields(records.getValue());
      assertThat(Arrays.equals(value.copyBytes(), LocalDirectory.valueOf(key))).isTrue();
      keys.add(key);
    }
    records.close();
    plugin.close();
    return keys;
  }

  private ShuffleConsumerPlugin.Context<IntWritable, BytesWritable> context() throws IOException {
    ReduceTask task = new ReduceTask("", id, LocalDirectory.REDUCE, conf.getNumMapTasks(), 1);
    task.setShuffleSecret(JobTokenSecretManager.createSecretKey(TestNode.secretOf(id.getJobID())));
    return new ShuffleConsumerPlugin.Context<>(
        id,
        conf,
        FileSystem.getLocal(conf),
        standIn(TaskUmbilicalProtocol.class),
        new LocalDirAllocator(MRConfig.LOCAL_DIR),
        standIn(Reporter.class),
        LocalDirectory.codecOf(conf),
        null,
        null,
        counters.findCounter(TaskCounter.SPILLED_RECORDS),
        counters.findCounter(TaskCounter.COMBINE_INPUT_RECORDS),
        counters.findCounter(TaskCounter.SHUFFLED_MAPS),
        counters.findCounter(TaskCounter.REDUCE_SHUFFLE_BYTES),
        counters.findCounter(TaskCounter.FAILED_SHUFFLE),
        counters.findCounter(TaskCounter.MERGED_MAP_OUTPUTS),
        new Status(),
        new Progress(),
        new Progress(),
        task,
        new MROutputFiles(),
        null);
  }

  private <T> T standIn(Class<T> type) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> answer(method.getName(), arguments)));
  }

  private Object answer(String method, Object[] arguments) {
    switch (method) {
      case "getMapCompletionEvents" -> {
        return new MapTaskCompletionEventsUpdate(
            events.stream().skip((int) arguments[1]).toArray(TaskCompletionEvent[]::new), false);
      }
      case "statusUpdate" -> {
        AMFeedback feedback = new AMFeedback();
        feedback.setTaskFound(true);
        return feedback;
      }
      case "getCounter" -> {
        return counters.findCounter((String) arguments[0], (String) arguments[1]);
      }
      case "incrCounter" ->
          counters.incrCounter((String) arguments[0], (String) arguments[1], (long) arguments[2]);
      case "progress" -> onProgress.run();
      default -> throw new UnsupportedOperationException(method);
    }
    return null;
  }

  private final class Status extends TaskStatus {
    @Override
    public boolean getIsMap() {
      return false;
    }

    @Override
    public void addFetchFailedMap(TaskAttemptID map) {
      reportedFailures.add(map);
      onReportedFailure.run();
    }
  }
}
