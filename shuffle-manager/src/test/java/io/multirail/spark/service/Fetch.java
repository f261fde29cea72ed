package io.multirail.spark.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.block.BlockData;
import io.multirail.block.FetchException;
import io.multirail.block.FetchListener;
import io.multirail.engine.Engine;
import io.multirail.rail.Cause.Code;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The fetch of one block that holds text. */
final class Fetch implements FetchListener {
  private final CompletableFuture<Object> outcome = new CompletableFuture<>();

  static Fetch of(Engine client, Advertisement service, String id) {
    Fetch fetch = new Fetch();
    client.newSession().fetch(service, List.of(id), fetch);
    return fetch;
  }

  boolean succeeded() {
    return outcome() instanceof String;
  }

  String text() {
    assertThat(outcome()).isInstanceOf(String.class);
    return (String) outcome();
  }

  /** The message of a failure for that reason. */
  String failure(Code reason) {
    assertThat(outcome()).isInstanceOf(FetchException.class);
    FetchException failure = (FetchException) outcome();
    assertThat(failure.reason.code).as("%s", failure).isEqualTo(reason);
    return failure.getMessage();
  }

  @Override
  public void onBlock(String blockId, BlockData data) {
    try (data;
        InputStream in = data.openStream()) {
      outcome.complete(new String(in.readAllBytes(), UTF_8));
    } catch (IOException e) {
      outcome.completeExceptionally(e);
    }
  }

  @Override
  public void onFailure(List<String> blockIds, FetchException cause) {
    outcome.complete(cause);
  }

  private Object outcome() {
    return outcome.orTimeout(60, SECONDS).join();
  }
}
