package dev.gpuward.lease.front;

import static java.util.Objects.requireNonNull;

import dev.gpuward.base.Durations;
import dev.gpuward.base.Failure;
import dev.gpuward.base.WatchThread;
import dev.gpuward.os.Self;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpChunkedInput;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpStatusClass;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.stream.ChunkedStream;
import io.netty.handler.stream.ChunkedWriteHandler;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * One request's way to an engine and back. It waits at the gate, and then gets a connection of its
 * own. Bodies are copied as they come, and no faster than the other side takes them.
 */
final class Relay extends ChannelInboundHandlerAdapter implements Exchange.Observer {
  /**
   * A request that only reads holds up a drain no longer than this, however long its answer lasts.
   */
  static final long LONGEST_LOOK = 5 * Durations.SECOND;

  private static final long AFTER_HANG_UP = 5 * Durations.SECOND;

  /** These headers are about one connection, and so are not passed on to the next. */
  private static final List<String> HOP_BY_HOP =
      List.of("connection", "keep-alive", "proxy-connection", "upgrade", "http2-settings", "te");

  private final Exchange exchange;
  private final Destination destination;
  private final Optional<InputStream> heldBody;
  private final Gate.Ticket ticket;
  private @Nullable NioSocketChannel upstream;
  private long countsUntil = Long.MAX_VALUE;
  private long longestStillness;
  private boolean hasSentHead;
  private boolean hasResponded;
  private boolean isInterim;
  private boolean isUpgrading;
  private boolean hasClientHungUp;

  Relay(
      Exchange exchange, Destination destination, Gate.Need need, Optional<InputStream> heldBody) {
    this.exchange = exchange;
    this.destination = destination;
    this.heldBody = heldBody;
    longestStillness = Math.max(destination.timeout(), Front.DEFAULT_TIMEOUT);
    ticket = destination.gate().join(need);
    exchange.onEnd(() -> destination.gate().leave(ticket));
  }

  void await() {
    if (ticket.refusal().isDone()) {
      proceed();
      return;
    }
    Future<?> timer = exchange.after(destination.timeout(), this::giveUp);
    var _ =
        ticket
            .refusal()
            .thenRunAsync(
                () -> {
                  timer.cancel(false);
                  proceed();
                },
                exchange.channel().eventLoop());
  }

  private void giveUp() {
    refuse(
        "the request has waited "
            + Durations.format(destination.timeout())
            + ", and "
            + destination.gate().reason());
  }

  private void refuse(String why) {
    exchange.refuse(
        HttpResponseStatus.SERVICE_UNAVAILABLE, destination.name() + " is not available: " + why);
  }

  private void proceed() {
    if (!exchange.hasEnded()) {
      ticket.refusal().join().ifPresentOrElse(this::refuse, this::connect);
    }
  }

  private void connect() {
    if (!ticket.need().keepsBusy()) {
      countsUntil = Self.now() + LONGEST_LOOK;
    }
    moved();
    Gate.Upstream engine = destination.gate().upstream();
    ChannelFuture connected =
        new Bootstrap()
            .group(exchange.channel().eventLoop())
            .channel(NioSocketChannel.class)
            // An engine may answer, and close, before it has read the body. That answer counts.
            .option(ChannelOption.AUTO_CLOSE, false)
            .handler(
                new ChannelInitializer<NioSocketChannel>() {
                  @Override
                  protected void initChannel(NioSocketChannel channel) {
                    upstream = channel;
                    channel
                        .pipeline()
                        .addLast(
                            new HttpClientCodec(HttpListener.limits(), false, false),
                            new ChunkedWriteHandler(),
                            Relay.this);
                  }
                })
            .connect(engine.address());
    exchange.onEnd(
        () -> {
          var _ = connected.channel().close();
        });
    exchange.observe(this);
    connected.addListener(
        _ -> {
          if (connected.isSuccess()) {
            sendRequest(engine);
          } else {
            fail(describe(connected.cause()));
          }
        });
  }

  private void sendRequest(Gate.Upstream engine) {
    HttpRequest asked = exchange.request();
    HttpHeaders headers = asked.headers().copy();
    // Other upgrades, such as the offer of HTTP/2 that some clients always make, are dropped.
    if (!Routes.isWebSocket(asked)) {
      HOP_BY_HOP.forEach(headers::remove);
      headers.set("Connection", HttpHeaderValues.CLOSE);
    }
    if (!headers.contains(HttpHeaderNames.HOST)
        || (destination.setsHost() && destination.routes().checksHost())) {
      headers.set("Host", "localhost:" + engine.address().getPort());
    }
    if (destination.setsKey()) {
      headers.remove(HttpHeaderNames.AUTHORIZATION).remove("x-api-key");
      engine.authorization().get().ifPresent(value -> headers.set("Authorization", value));
    }
    write(new DefaultHttpRequest(HttpVersion.HTTP_1_1, asked.method(), asked.uri(), headers));
    heldBody.ifPresent(body -> write(new HttpChunkedInput(new ChunkedStream(body, 64 << 10))));
    hasSentHead = true;
    exchange.resumeBody();
    if (hasClientHungUp) {
      outlastsHangUp();
    }
  }

  /** A failed write needs no handling: the engine's early answer, or its hang-up, is read next. */
  private void write(Object part) {
    var _ = requireNonNull(upstream).writeAndFlush(part);
    moved();
  }

  private void moved() {
    ticket.countFor(Math.min(longestStillness, countsUntil - Self.now()));
  }

  @Override
  public boolean wantsBody() {
    return hasSentHead && requireNonNull(upstream).isWritable();
  }

  @Override
  public void receive(Object part) {
    write(ReferenceCountUtil.retain(part));
  }

  /** The engine learns of a hang-up as it would directly, and can cancel the work. */
  @Override
  public boolean outlastsHangUp() {
    hasClientHungUp = true;
    longestStillness = AFTER_HANG_UP;
    moved();
    if (hasSentHead) {
      NioSocketChannel channel = requireNonNull(upstream);
      channel
          .writeAndFlush(Unpooled.EMPTY_BUFFER)
          .addListener(
              _ -> {
                var _ = channel.shutdownOutput();
              });
    }
    return true;
  }

  @Override
  public void writabilityChanged() {
    requireNonNull(upstream).config().setAutoRead(exchange.channel().isWritable());
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    exchange.resumeBody();
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    try {
      if (exchange.hasEnded()) {
        return;
      }
      moved();
      if (message instanceof HttpObject part && part.decoderResult().isFailure()) {
        fail("what it sent is not valid HTTP/1");
      } else if (message instanceof HttpResponse response) {
        relayHead(context, response);
      } else if (!isInterim) {
        relayPart(ReferenceCountUtil.retain(message));
      }
    } finally {
      ReferenceCountUtil.release(message);
    }
  }

  private void relayHead(ChannelHandlerContext context, HttpResponse response) {
    isUpgrading = response.status().equals(HttpResponseStatus.SWITCHING_PROTOCOLS);
    isInterim = !isUpgrading && response.status().codeClass() == HttpStatusClass.INFORMATIONAL;
    if (isInterim) {
      return;
    }
    if (!isUpgrading) {
      HOP_BY_HOP.forEach(response.headers()::remove);
    }
    if (!HttpUtil.isContentLengthSet(response)) {
      // Otherwise an nginx in front of this would hold a stream back until its end.
      response.headers().set("X-Accel-Buffering", "no");
    }
    hasResponded = true;
    exchange.begin(response);
    if (isUpgrading) {
      // From here on both connections carry a WebSocket's bytes, which are copied unread.
      exchange.channel().pipeline().remove(HttpServerCodec.class);
      context.pipeline().remove(HttpClientCodec.class);
    }
  }

  private void relayPart(Object part) {
    if (isUpgrading) {
      exchange.send(part instanceof HttpContent decoded ? decoded.content() : part);
    } else if (part instanceof LastHttpContent) {
      exchange.complete(part);
    } else {
      exchange.send(part);
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    fail("the connection was closed");
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
    fail(describe(failure));
  }

  private static String describe(Throwable failure) {
    return failure instanceof IOException e ? Failure.reason(e) : WatchThread.describe(failure);
  }

  private void fail(String why) {
    if (exchange.hasEnded()) {
      return;
    }
    if (hasResponded) {
      exchange.cut();
    } else {
      exchange.refuse(
          HttpResponseStatus.BAD_GATEWAY, destination.name() + " gave no answer: " + why);
    }
  }
}
