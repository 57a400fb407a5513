package dev.ebb.net;

import dev.ebb.text.ByteStrings;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslCloseCompletionEvent;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import java.util.Optional;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Turns what Netty's TLS handler reports into what a plain socket would. */
final class TlsEvents extends ChannelInboundHandlerAdapter {
  private static final Logger LOG = LoggerFactory.getLogger(TlsEvents.class);

  private final SSLEngine engine;
  private final SocketConnection connection;
  private final boolean namesUser;

  TlsEvents(SSLEngine engine, SocketConnection connection, boolean namesUser) {
    this.engine = engine;
    this.connection = connection;
    this.namesUser = namesUser;
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof SslHandshakeCompletionEvent handshake) {
      if (!handshake.isSuccess()) {
        report(handshake.cause());
      } else if (namesUser) {
        commonName().ifPresent(connection::certified);
      }
    } else if (event instanceof SslCloseCompletionEvent farewell && farewell.isSuccess()) {
      context.fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
    } else {
      context.fireUserEventTriggered(event);
    }
  }

  /** One that only connects and leaves, as a health check does, is not worth a line. */
  private void report(Throwable cause) {
    Level level =
        engine.getUseClientMode()
            ? Level.WARN
            : cause instanceof SSLException ? Level.INFO : Level.DEBUG;
    LOG.atLevel(level)
        .log("No TLS handshake with {}: {}", connection.remoteAddress(), reasonOf(cause));
  }

  /** Netty's words for plain text can quote it, and it may be an AUTH. */
  private static String reasonOf(Throwable cause) {
    if (cause instanceof NotSslRecordException) {
      return "it does not speak TLS";
    }
    return cause.getMessage() == null ? "it closed the connection" : cause.getMessage();
  }

  private Optional<String> commonName() {
    try {
      return new LdapName(engine.getSession().getPeerPrincipal().getName())
          .getRdns().stream()
              .filter(part -> part.getType().equalsIgnoreCase("CN"))
              .map(part -> ByteStrings.fromText(part.getValue().toString()))
              .findFirst();
    } catch (SSLPeerUnverifiedException | InvalidNameException noName) {
      return Optional.empty();
    }
  }

  /** What a peer gets wrong is no fault of the server's. */
  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    context.fireExceptionCaught(
        cause instanceof DecoderException && cause.getCause() instanceof SSLException fault
            ? new SSLException(reasonOf(fault))
            : cause);
  }
}
