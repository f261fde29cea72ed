package io.multirail.hadoop.tez;

import java.io.InputStream;
import java.net.SecureCacheResponse;
import java.security.Principal;
import java.security.cert.Certificate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jspecify.annotations.Nullable;

/**
 * An answer in the form of Hadoop's handler. The JDK takes only this type for HTTPS, where the
 * rails use TLS and check the certificate themselves.
 */
final class OutputResponse extends SecureCacheResponse {
  private final Map<@Nullable String, List<String>> headers = new HashMap<>();
  private final InputStream body;

  private OutputResponse(String status, InputStream body) {
    this.body = body;
    headers.put(null, List.of("HTTP/1.1 " + status));
  }

  static OutputResponse of(String replyHash, InputStream body) {
    OutputResponse response = new OutputResponse("200 OK", body);
    response.headers.putAll(
        Map.of(
            "name",
            List.of("mapreduce"),
            "version",
            List.of("1.0.0"),
            "ReplyHash",
            List.of(replyHash)));
    return response;
  }

  /** Tez counts it as a failed fetch, and quotes the words. */
  static OutputResponse refusal(String why) {
    return new OutputResponse("503 " + why, InputStream.nullInputStream());
  }

  @Override
  public Map<@Nullable String, List<String>> getHeaders() {
    return headers;
  }

  @Override
  public InputStream getBody() {
    return body;
  }

  @Override
  public String getCipherSuite() {
    return "that of the rails";
  }

  @Override
  public @Nullable List<Certificate> getLocalCertificateChain() {
    return null;
  }

  @Override
  public @Nullable Principal getLocalPrincipal() {
    return null;
  }

  @Override
  public List<Certificate> getServerCertificateChain() throws SSLPeerUnverifiedException {
    throw unseen();
  }

  @Override
  public Principal getPeerPrincipal() throws SSLPeerUnverifiedException {
    throw unseen();
  }

  private static SSLPeerUnverifiedException unseen() {
    return new SSLPeerUnverifiedException("Each rail has a session of its own");
  }
}
