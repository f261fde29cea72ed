package io.multirail.tcp;

import io.multirail.security.Encryption;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.cert.Certificate;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSession;
import javax.net.ssl.TrustManagerFactory;

/** TLS 1.3 from the JVM's own provider. */
final class Tls {
  private static final String PROTOCOL = "TLSv1.3";

  private final SSLContext context;

  Tls(Encryption encryption) throws IOException {
    try {
      KeyManager[] keys =
          encryption.keys().isPresent()
              ? encryption.keys().get().getKeyManagers()
              : new KeyManager[] {new ThrowAwayCertificate()};
      // Without a trust store any certificate passes here, and the handshake's HMAC, which covers
      // its digest, vouches for it instead. Security allows no encryption without one of the two.
      TrustManagerFactory trust = encryption.trust().orElse(InsecureTrustManagerFactory.INSTANCE);
      context = SSLContext.getInstance(PROTOCOL);
      context.init(keys, trust.getTrustManagers(), null);
    } catch (GeneralSecurityException e) {
      throw new IOException(encryption.demandedBy + " demands TLS, which failed to start: " + e, e);
    }
  }

  SslHandler dialling() {
    return handler(true);
  }

  SslHandler listening() {
    return handler(false);
  }

  static byte[] digestOfListenersCertificate(SSLEngine engine) throws IOException {
    SSLSession session = engine.getSession();
    Certificate[] chain =
        engine.getUseClientMode() ? session.getPeerCertificates() : session.getLocalCertificates();
    try {
      return MessageDigest.getInstance("SHA-256").digest(chain[0].getEncoded());
    } catch (GeneralSecurityException e) {
      throw new IOException(e);
    }
  }

  private SslHandler handler(boolean dials) {
    SSLEngine engine = context.createSSLEngine();
    engine.setUseClientMode(dials);
    engine.setEnabledProtocols(new String[] {PROTOCOL});
    SslHandler handler = new SslHandler(engine);
    handler.setHandshakeTimeoutMillis(0); // The engine keeps the deadlines.
    return handler;
  }
}
