package io.lazyloop.jmh.servers;

import io.lazyloop.testkit.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A throw-away self-signed key, as a key store for Java and as DER files for Go. */
public final class TlsIdentity {
  private static final String ALIAS = "bench";
  private static final String PASSWORD = "throw-away";
  private static final String KEY_STORE = "identity.p12";

  private TlsIdentity() {}

  /** Creates the folder and returns it. */
  public static Path create(Path folder) throws IOException, GeneralSecurityException {
    Files.createDirectory(folder);
    ChildProcess.tool(
            "keytool",
            "-genkeypair",
            "-alias",
            ALIAS,
            "-keyalg",
            "EC",
            "-dname",
            "CN=localhost",
            "-storepass",
            PASSWORD,
            "-keystore",
            folder.resolve(KEY_STORE).toString())
        .run()
        .succeeded();
    KeyStore store = load(folder);
    Files.write(folder.resolve("key.der"), store.getKey(ALIAS, password()).getEncoded());
    Files.write(folder.resolve("certificate.der"), store.getCertificate(ALIAS).getEncoded());
    return folder;
  }

  /** Presents this identity, and trusts no other. */
  static SSLContext context(Path folder) throws IOException, GeneralSecurityException {
    KeyStore store = load(folder);
    var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(store, password());
    var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(store);
    SSLContext context = SSLContext.getInstance("TLSv1.3");
    context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    return context;
  }

  private static KeyStore load(Path folder) throws IOException, GeneralSecurityException {
    return KeyStore.getInstance(folder.resolve(KEY_STORE).toFile(), password());
  }

  private static char[] password() {
    return PASSWORD.toCharArray();
  }
}
