package io.multirail.spark.history;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.multirail.spark.report.RailsView;
import io.multirail.spark.ui.RailsTab;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.NoSuchElementException;
import org.apache.spark.SparkConf;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.status.AppHistoryServerPlugin;
import org.apache.spark.status.ElementTrackingStore;
import org.apache.spark.ui.SparkUI;
import org.apache.spark.util.kvstore.KVIndex;
import org.slf4j.LoggerFactory;
import scala.collection.immutable.$colon$colon;
import scala.collection.immutable.Nil$;
import scala.collection.immutable.Seq;
import scala.runtime.BoxedUnit;

/** Gives a history server the Rails tab. Spark finds it with {@link java.util.ServiceLoader}. */
public final class RailsHistory implements AppHistoryServerPlugin {
  private static final String KEY = "multirail";
  private static final ObjectMapper JSON =
      new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  /** What the server's store keeps, which may outlive the server. Stores name this class. */
  public static final class Stored {
    @KVIndex public String key = KEY;

    /** A {@link RailsView}, which carries its format's version. */
    public String json = "";
  }

  /** The return type is Scala 2.13's; javac's bridge covers 2.12's. */
  @Override
  @SuppressWarnings("unchecked")
  public Seq<SparkListener> createListeners(SparkConf conf, ElementTrackingStore store) {
    Replay replay = new Replay();
    store.onFlush(
        () -> {
          replay.view().ifPresent(view -> store.write(stored(view)));
          return BoxedUnit.UNIT;
        });
    return new $colon$colon<>(
        replay, (scala.collection.immutable.List<SparkListener>) (Object) Nil$.MODULE$);
  }

  @Override
  public void setupUI(SparkUI ui) {
    try {
      RailsView view =
          JSON.readValue(ui.store().store().read(Stored.class, KEY).json, RailsView.class);
      RailsTab.attach(ui, () -> view);
    } catch (NoSuchElementException withoutMultirail) {
      // Its UI stays as it is.
    } catch (Exception e) { // The application's other tabs must open whatever happens here.
      LoggerFactory.getLogger(RailsHistory.class).warn("Cannot show the Rails tab", e);
    }
  }

  private static Stored stored(RailsView view) {
    Stored stored = new Stored();
    try {
      stored.json = JSON.writeValueAsString(view);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return stored;
  }
}
