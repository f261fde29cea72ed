package io.multirail.hadoop.tez;

import java.io.IOException;
import java.net.CacheRequest;
import java.net.CacheResponse;
import java.net.ResponseCache;
import java.net.URI;
import java.net.URLConnection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Stores nothing. It takes a task's requests for map outputs, and hands on all others. */
final class OutputCache extends ResponseCache {
  private final TaskFetches task;
  private final @Nullable ResponseCache others;

  OutputCache(TaskFetches task, @Nullable ResponseCache others) {
    this.task = task;
    this.others = others;
  }

  /** After null or an {@link IOException}, the JDK makes the request over HTTP. */
  @Override
  public @Nullable CacheResponse get(URI uri, String method, Map<String, List<String>> headers)
      throws IOException {
    Optional<OutputRequest> request = OutputRequest.of(uri).filter(task::isOwn);
    List<String> hash = headers.get("UrlHash");
    if (request.isPresent() && hash != null) {
      return task.answer(request.get(), hash.get(0));
    }
    return others == null ? null : others.get(uri, method, headers);
  }

  @Override
  public @Nullable CacheRequest put(URI uri, URLConnection connection) throws IOException {
    return others == null || OutputRequest.of(uri).isPresent() ? null : others.put(uri, connection);
  }
}
