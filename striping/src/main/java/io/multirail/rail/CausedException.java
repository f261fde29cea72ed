package io.multirail.rail;

import io.multirail.rail.Cause.Code;
import java.io.IOException;

/** Carries a {@link Cause} through code that knows only exceptions. */
public class CausedException extends IOException {
  public final Cause reason;

  public CausedException(Cause reason) {
    super(reason.text());
    this.reason = reason;
  }

  public CausedException(Code code, String detail, String fix) {
    this(new Cause(code, detail, fix));
  }
}
