package io.multirail.select;

/** Why a port or path plays its part, and the setting that would put it to use. */
public final class Reason {
  private final String text;
  private final String remedy;
  private final boolean heldBack;

  Reason(String text) {
    this(text, "");
  }

  Reason(String text, String remedy) {
    this(text, remedy, false);
  }

  private Reason(String text, String remedy, boolean heldBack) {
    this.heldBack = heldBack;
    this.text = text;
    this.remedy = remedy;
  }

  static Reason heldBack(String text, String remedy) {
    return new Reason(text, remedy, true);
  }

  /** Whether the port would work, and {@link Protection} keeps the data off it. */
  public boolean isHeldBack() {
    return heldBack;
  }

  public String text() {
    return text;
  }

  /** A {@code key=value} line without the prefix; empty if no setting would help. */
  public String remedy() {
    return remedy;
  }

  @Override
  public String toString() {
    return (heldBack ? "held back: " : "")
        + (remedy.isEmpty() ? text : text + "; " + remedy + " would use it");
  }
}
