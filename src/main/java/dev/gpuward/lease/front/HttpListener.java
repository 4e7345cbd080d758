package dev.gpuward.lease.front;

import dev.gpuward.base.Addresses;
import dev.gpuward.base.Failure;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * An HTTP/1 server on one port. One thread runs every listener and connection of the process, so
 * handlers share their state without locks, and must not wait for anything.
 */
public final class HttpListener implements AutoCloseable {
  static final int MOST_CONNECTIONS = 1024;
  static final int LARGEST_HEAD = 64 << 10;

  private static final EventLoop LOOP =
      new MultiThreadIoEventLoopGroup(
              1, new DefaultThreadFactory("http", true), NioIoHandler.newFactory())
          .next();

  private final Channel channel;

  private HttpListener(Channel channel) {
    this.channel = channel;
  }

  /** {@code warn} hears of the failures that nothing expected. */
  public static HttpListener open(
      InetSocketAddress address, Consumer<Exchange> handler, Consumer<String> warn) {
    String attempt = "cannot listen at " + Addresses.format(address);
    if (address.isUnresolved()) {
      throw new Failure(attempt + ": no such host is known");
    }
    ChannelFuture bound =
        new ServerBootstrap()
            .group(LOOP)
            .channel(NioServerSocketChannel.class)
            .option(ChannelOption.SO_BACKLOG, MOST_CONNECTIONS)
            .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true)
            .childOption(ChannelOption.SO_KEEPALIVE, true)
            .childHandler(new Acceptor(handler, warn))
            .bind(address)
            .awaitUninterruptibly();
    if (bound.cause() instanceof IOException e) {
      throw Failure.of(attempt, e);
    }
    return new HttpListener(bound.syncUninterruptibly().channel());
  }

  /** Runs an action on the handlers' thread, between two of their steps, and waits for it. */
  public static void runBetweenRequests(Runnable action) {
    LOOP.submit(action).syncUninterruptibly();
  }

  static HttpDecoderConfig limits() {
    return new HttpDecoderConfig()
        .setMaxInitialLineLength(LARGEST_HEAD)
        .setMaxHeaderSize(LARGEST_HEAD)
        .setMaxChunkSize(LARGEST_HEAD);
  }

  public int port() {
    return ((InetSocketAddress) channel.localAddress()).getPort();
  }

  /** Frees the port. The connections that are open go on. */
  @Override
  public void close() {
    channel.close().syncUninterruptibly();
    // Java frees the port only when the selector next polls.
    awaitNextPoll();
  }

  /**
   * A task that the event loop schedules for itself runs after its next poll. One that another
   * thread schedules without a delay may run before that.
   */
  private static void awaitNextPoll() {
    var polled = new Semaphore(0);
    LOOP.execute(
        () -> {
          var _ = LOOP.schedule(() -> polled.release(), 0, TimeUnit.MILLISECONDS);
        });
    polled.acquireUninterruptibly();
  }

  private static final class Acceptor extends ChannelInitializer<NioSocketChannel> {
    private final Consumer<Exchange> handler;
    private final Consumer<String> warn;
    private int connections;

    Acceptor(Consumer<Exchange> handler, Consumer<String> warn) {
      this.handler = handler;
      this.warn = warn;
    }

    @Override
    protected void initChannel(NioSocketChannel client) {
      var connection = new ClientConnection(client, handler, warn);
      client.pipeline().addLast(new HttpServerCodec(limits()), connection);
      if (connections >= MOST_CONNECTIONS) {
        connection.turnAway(
            HttpResponseStatus.SERVICE_UNAVAILABLE,
            MOST_CONNECTIONS + " connections are open already");
      } else {
        connections++;
        client.closeFuture().addListener(_ -> connections--);
      }
    }
  }
}
