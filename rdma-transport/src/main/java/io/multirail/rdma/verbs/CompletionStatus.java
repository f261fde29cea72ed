package io.multirail.rdma.verbs;

/** The values of {@code ibv_wc_status}. */
public final class CompletionStatus {
  public static final int SUCCESS = 0;

  /** The work was dropped because the connection had ended. */
  public static final int FLUSHED = 5;

  private CompletionStatus() {}

  public static String describe(int status) {
    switch (status) {
      case 1:
        return "IBV_WC_LOC_LEN_ERR: the peer sent more than a receive buffer holds";
      case 2:
        return "IBV_WC_LOC_QP_OP_ERR: the card could not send; check that the port is up";
      case 9:
        return "IBV_WC_REM_INV_REQ_ERR: the peer's card refused a send";
      case 12:
        return "IBV_WC_RETRY_EXC_ERR: the peer does not acknowledge; check the cable, switch and MTU";
      case 13:
        return "IBV_WC_RNR_RETRY_EXC_ERR: the peer had no receive buffer posted";
      default:
        return "a work request failed with ibv_wc_status " + status;
    }
  }
}
