package dev.ebb.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.testing.Peer;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLSocket;

/** An authority, and certificates and keys in a folder, all made by OpenSSL when a test runs. */
final class Certificates {
  private static final String EC = "ec -pkeyopt ec_paramgen_curve:P-256";

  private final Path folder;

  /** Makes {@code ca}, its {@code server} and {@code ann}, and a self-signed {@code rogue}. */
  Certificates(Path folder) throws IOException {
    this.folder = folder;
    request("ca", EC, "");
    request("rogue", EC, "");
    issue("server", "rsa:2048");
    issue("ann", EC);
  }

  void issue(String name, String keyKind) throws IOException {
    request(name, keyKind, " -CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE");
  }

  private void request(String name, String keyKind, String more) throws IOException {
    openssl(
        "req -x509 -nodes -days 2 -addext subjectAltName=IP:127.0.0.1 -newkey %s -subj /O=Test/CN=%s -keyout %s.key -out %s.crt%s"
            .formatted(keyKind, name, name, name, more));
  }

  void openssl(String arguments) throws IOException {
    run(Peer.redis("openssl"), arguments);
  }

  /** Runs a program in the folder, and returns what it prints. */
  String run(Path program, String arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(program.toString()));
    command.addAll(List.of(arguments.split(" ")));
    Process process =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.onExit().join().exitValue()).as(output).isZero();
    return output;
  }

  String path(String file) {
    return folder.resolve(file).toString();
  }

  /** The flags with which Ebb or Redis serves TLS on a port. */
  List<String> serverFlags(int port, String... more) {
    List<String> flags = new ArrayList<>(List.of("--save", "", "--tls-port", "" + port));
    flags.addAll(List.of("--tls-cert-file", path("server.crt")));
    flags.addAll(List.of("--tls-key-file", path("server.key")));
    flags.addAll(List.of("--tls-ca-cert-file", path("ca.crt")));
    flags.addAll(List.of(more));
    return flags;
  }

  /** Shows the certificate of this name, or none for the empty name. */
  SSLSocket connect(int port, String name) throws IOException {
    SslContextBuilder builder =
        SslContextBuilder.forClient()
            .sslProvider(SslProvider.JDK)
            .trustManager(folder.resolve("ca.crt").toFile());
    if (!name.isEmpty()) {
      builder.keyManager(
          folder.resolve(name + ".crt").toFile(), folder.resolve(name + ".key").toFile());
    }
    return (SSLSocket)
        ((JdkSslContext) builder.build())
            .context()
            .getSocketFactory()
            .createSocket(InetAddress.getLoopbackAddress(), port);
  }
}
