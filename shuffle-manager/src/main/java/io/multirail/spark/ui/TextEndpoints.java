package io.multirail.spark.ui;

import java.lang.reflect.Method;
import java.util.function.Supplier;
import org.apache.spark.SparkConf;
import org.apache.spark.ui.SparkUI;
import org.apache.spark.ui.WebUI;
import scala.Function1;

/** Adds pages that are no HTML to Spark's UI, behind that UI's own filters and access rules. */
final class TextEndpoints {
  private TextEndpoints() {}

  /** Spark's handlers are of another Jetty class from release to release, hence the reflection. */
  static void attach(SparkUI ui, String path, String contentType, Supplier<String> body) {
    // Spark gives every page an empty one for its JSON.
    ui.detachHandler(ui.basePath() + path);
    try {
      Class<?> paramsType = Class.forName("org.apache.spark.ui.JettyUtils$ServletParams");
      Function1<Object, String> respond = request -> body.get();
      Function1<String, String> asText = text -> text;
      Object params =
          paramsType
              .getConstructor(Function1.class, String.class, Function1.class)
              .newInstance(respond, contentType, asText);
      Object handler =
          Class.forName("org.apache.spark.ui.JettyUtils")
              .getMethod(
                  "createServletHandler", String.class, paramsType, SparkConf.class, String.class)
              .invoke(null, path, params, ui.conf(), ui.basePath());
      for (Method method : handler.getClass().getMethods()) {
        // Or the path would be redirected to one with a slash at its end.
        if (method.getName().startsWith("setAllowNullPath")) {
          method.invoke(handler, true);
        }
      }
      WebUI.class.getMethod("attachHandler", handler.getClass()).invoke(ui, handler);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot add " + path + " to the UI of this Spark release", e);
    }
  }
}
