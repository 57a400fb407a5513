package dev.ebb.net;

import dev.ebb.config.Config;
import dev.ebb.config.ConfigFile;
import dev.ebb.config.Directive;
import dev.ebb.config.Directives;
import dev.ebb.disk.FileErrors;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/** A file of certificates or of a key. Each failure names the directive and the file. */
record PemFile(Directive<String> directive, Path path) {
  private static final Pattern BLOCK =
      Pattern.compile("-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END \\1-----", Pattern.DOTALL);

  static PemFile of(Config config, Directive<String> directive) throws IOException {
    if (config.get(directive).isEmpty()) {
      throw new IOException("TLS needs " + directive.name());
    }
    return new PemFile(directive, config.get(Directives.DIR).resolve(config.get(directive)));
  }

  IOException failure(String reason) {
    return new IOException(directive.name() + " " + path + ": " + reason);
  }

  private List<MatchResult> blocks(String labelEnd) throws IOException {
    try {
      return BLOCK
          .matcher(ConfigFile.read(path))
          .results()
          .filter(block -> block.group(1).endsWith(labelEnd))
          .toList();
    } catch (IOException e) {
      throw failure(FileErrors.reason(e));
    }
  }

  private byte[] contentOf(MatchResult block) throws IOException {
    try {
      return Base64.getMimeDecoder().decode(block.group(2));
    } catch (IllegalArgumentException e) {
      throw failure("its Base64 is damaged");
    }
  }

  /** There may be none. */
  List<X509Certificate> anyCertificates() throws IOException {
    List<X509Certificate> certificates = new ArrayList<>();
    for (MatchResult block : blocks("CERTIFICATE")) {
      try {
        certificates.add(
            (X509Certificate)
                CertificateFactory.getInstance("X.509")
                    .generateCertificate(new ByteArrayInputStream(contentOf(block))));
      } catch (CertificateException e) {
        throw failure("a certificate is damaged: " + e.getMessage());
      }
    }
    return certificates;
  }

  List<X509Certificate> certificates() throws IOException {
    List<X509Certificate> certificates = anyCertificates();
    if (certificates.isEmpty()) {
      throw failure("it holds no certificate in PEM form");
    }
    return certificates;
  }

  /** Reads a key of the same kind as its public half, as PKCS #8, PKCS #1 or SEC 1. */
  PrivateKey privateKey(PublicKey publicHalf, String password) throws IOException {
    MatchResult block =
        blocks("PRIVATE KEY").stream()
            .findFirst()
            .orElseThrow(() -> failure("it holds no private key in PEM form"));
    if (block.group(2).contains("Proc-Type:")) {
      throw failure("it has OpenSSL's old encryption; convert it with openssl pkcs8 -topk8");
    }
    byte[] content = contentOf(block);
    PKCS8EncodedKeySpec encoded =
        switch (block.group(1)) {
          case "PRIVATE KEY" -> new PKCS8EncodedKeySpec(content);
          case "ENCRYPTED PRIVATE KEY" -> decrypted(content, password);
          default -> wrapped(content, publicHalf);
        };
    try {
      return KeyFactory.getInstance(publicHalf.getAlgorithm()).generatePrivate(encoded);
    } catch (GeneralSecurityException e) {
      throw failure("it holds no " + publicHalf.getAlgorithm() + " key, as the certificate does");
    }
  }

  private PKCS8EncodedKeySpec decrypted(byte[] content, String password) throws IOException {
    try {
      var info = new EncryptedPrivateKeyInfo(content);
      // Java 17 names only the scheme, and leaves the cipher's name to the parameters.
      String name =
          info.getAlgName().equals("PBES2")
              ? info.getAlgParameters().toString()
              : info.getAlgName();
      Cipher cipher = Cipher.getInstance(name);
      cipher.init(
          Cipher.DECRYPT_MODE,
          SecretKeyFactory.getInstance(name).generateSecret(new PBEKeySpec(password.toCharArray())),
          info.getAlgParameters());
      return info.getKeySpec(cipher);
    } catch (GeneralSecurityException | IOException e) {
      throw failure(
          "%s-pass does not decrypt it, or Java lacks its cipher".formatted(directive.name()));
    }
  }

  /**
   * Java reads only PKCS #8: a version, the algorithm as the public key has it, and the bare key.
   */
  private static PKCS8EncodedKeySpec wrapped(byte[] bareKey, PublicKey publicHalf) {
    byte[] info = publicHalf.getEncoded();
    int start = info[1] >= 0 ? 2 : 2 + (info[1] & 0x7F);
    byte[] algorithm = Arrays.copyOfRange(info, start, start + 2 + (info[start + 1] & 0x7F));
    byte[] version = {0x02, 1, 0};
    return new PKCS8EncodedKeySpec(element(0x30, version, algorithm, element(0x04, bareKey)));
  }

  /** A DER element. Every key is under 64 KB. */
  private static byte[] element(int tag, byte[]... parts) {
    int length = Arrays.stream(parts).mapToInt(part -> part.length).sum();
    ByteBuffer out = ByteBuffer.allocate(4 + length).put((byte) tag);
    if (length >= 0x100) {
      out.put((byte) 0x82).put((byte) (length >> 8));
    } else if (length >= 0x80) {
      out.put((byte) 0x81);
    }
    out.put((byte) length);
    Arrays.stream(parts).forEach(out::put);
    return Arrays.copyOf(out.array(), out.position());
  }
}
