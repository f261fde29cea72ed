package io.multirail.spark.upload;

import io.multirail.spark.serve.ServedBlocks;
import java.io.IOException;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The block ids of an upload, {@code upload/STEP/TOKEN/DETAIL}. The token is random, and only its
 * sender and its receiver know it.
 */
final class UploadName {
  enum Step {
    /** To the receiver, again and again. The detail is the sender's executor id. */
    NOTICE,
    /** These go to the sender. */
    HEAD,
    /** The detail is {@code OFFSET+LENGTH}. */
    RANGE,
    STORED,
    FAILED
  }

  private static final Pattern SYNTAX =
      Pattern.compile(ServedBlocks.UPLOAD_PREFIX + "([A-Z]+)/([-0-9a-f]{36})/(.*)");

  final Step step;
  final UUID token;
  final String detail;

  /** Throws for anything else, since it is a peer's words. */
  UploadName(String id) throws IOException {
    Matcher parts = SYNTAX.matcher(id);
    if (!parts.matches()) {
      throw new IOException("that is no step of an upload");
    }
    step = Step.valueOf(parts.group(1));
    token = UUID.fromString(parts.group(2));
    detail = parts.group(3);
  }

  static String of(Step step, UUID token, String detail) {
    return ServedBlocks.UPLOAD_PREFIX + step + "/" + token + "/" + detail;
  }
}
