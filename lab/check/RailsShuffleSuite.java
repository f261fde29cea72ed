import org.apache.spark.SortShuffleSuite;

/** Spark's own shuffle tests, with every fetch between executors forced onto two rails. */
public class RailsShuffleSuite extends SortShuffleSuite {
  @Override
  public void beforeAll() {
    // The parent sets the manager to "sort" here, and takes no system property.
    super.beforeAll();
    conf()
        .set("spark.shuffle.manager", System.getProperty("spark.shuffle.manager", "sort"))
        .set("spark.plugins", System.getProperty("spark.plugins", ""))
        .set("spark.shuffle.multirail.include", "127.0.0.2,127.0.0.3")
        .set("spark.shuffle.multirail.fallback", "false")
        .set("spark.shuffle.readHostLocalDisk", "false");
  }
}
