package io.lazyloop.jmh.servers;

import io.lazyloop.jmh.BlockFile;
import io.lazyloop.testkit.load.BlockingServer;
import io.lazyloop.testkit.load.ServerControl;
import io.lazyloop.testkit.load.Work;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.uring.IoUring;
import io.netty.channel.uring.IoUringBufferRingConfig;
import io.netty.channel.uring.IoUringChannelOption;
import io.netty.channel.uring.IoUringFixedBufferRingAllocator;
import io.netty.channel.uring.IoUringIoHandler;
import io.netty.channel.uring.IoUringIoHandlerConfig;
import io.netty.channel.uring.IoUringServerSocketChannel;
import io.netty.handler.codec.FixedLengthFrameDecoder;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;

/** Each {@link Service} as Netty handlers, with an event loop for each core. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write reaches exceptionCaught.
public final class NettyServer {
  private static final int LOOPS = Runtime.getRuntime().availableProcessors();
  private static final short BUFFER_GROUP = 1;
  private static final int BUFFER_RING_BYTES = 16 << 20;
  private static final int FILE_THREADS = 64;

  private NettyServer() {}

  /** Arguments: {@code epoll} or {@code io_uring}, the service, and the service's argument. */
  public static void main(String[] args)
      throws IOException, GeneralSecurityException, InterruptedException {
    Service service = Service.valueOf(args[1]);
    int bufferBytes = service == Service.ECHO ? Integer.parseInt(args[2]) : Service.BUFFER_BYTES;
    Consumer<Channel> setUp = setUp(service, args[2]);
    Channel listener =
        (args[0].equals("epoll") ? onEpoll() : onIoUring(bufferBytes))
            .option(ChannelOption.SO_BACKLOG, 4096)
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    setUp.accept(channel);
                  }
                })
            .bind(InetAddress.getLoopbackAddress(), 0)
            .sync()
            .channel();
    ServerControl.obey(
        ((InetSocketAddress) listener.localAddress()).getPort(), Thread.ofPlatform().factory());
  }

  private static ServerBootstrap onEpoll() {
    return new ServerBootstrap()
        .group(new MultiThreadIoEventLoopGroup(LOOPS, EpollIoHandler.newFactory()))
        .channel(EpollServerSocketChannel.class);
  }

  /** A buffer ring lets Netty use multishot receives, its fastest way on this transport. */
  private static ServerBootstrap onIoUring(int bufferBytes) {
    var server = new ServerBootstrap().channel(IoUringServerSocketChannel.class);
    var ring = new IoUringIoHandlerConfig().setRingSize(4096).setCqSize(32768);
    if (IoUring.isRegisterBufferRingSupported()) {
      int buffers = BUFFER_RING_BYTES / bufferBytes;
      ring.setBufferRingConfig(
          IoUringBufferRingConfig.builder()
              .bufferGroupId(BUFFER_GROUP)
              .bufferRingSize((short) buffers)
              .batchSize(buffers / 2)
              .incremental(false)
              .allocator(new IoUringFixedBufferRingAllocator(bufferBytes))
              .build());
      server.childOption(IoUringChannelOption.IO_URING_BUFFER_GROUP_ID, BUFFER_GROUP);
    }
    return server.group(new MultiThreadIoEventLoopGroup(LOOPS, IoUringIoHandler.newFactory(ring)));
  }

  private static Consumer<Channel> setUp(Service service, String argument)
      throws IOException, GeneralSecurityException {
    return switch (service) {
      case ECHO -> channel -> channel.pipeline().addLast(new Forward(channel));
      case PROXY -> channel -> relay(channel, Integer.parseInt(argument));
      case TLS -> echoOverTls(TlsIdentity.context(Path.of(argument)));
      case FILE -> readingFrom(BlockFile.uncached(Path.of(argument)));
      case WORK -> computing(Long.parseLong(argument));
      case MIXED, LANE -> throw new IllegalArgumentException(service + " is for blocking servers");
    };
  }

  private static void relay(Channel client, int port) {
    client.config().setAutoRead(false);
    var backend =
        new Bootstrap()
            .group(client.eventLoop())
            .channel(client.getClass())
            .handler(new Forward(client));
    Short bufferGroup = client.config().getOption(IoUringChannelOption.IO_URING_BUFFER_GROUP_ID);
    if (bufferGroup != null && bufferGroup == BUFFER_GROUP) {
      backend.option(IoUringChannelOption.IO_URING_BUFFER_GROUP_ID, BUFFER_GROUP);
    }
    var connecting = backend.connect(InetAddress.getLoopbackAddress(), port);
    client.pipeline().addLast(new Forward(connecting.channel()));
    connecting.addListener(_ -> client.config().setAutoRead(true));
  }

  private static Consumer<Channel> echoOverTls(SSLContext tls) {
    return channel -> {
      SSLEngine engine = tls.createSSLEngine();
      engine.setUseClientMode(false);
      channel.pipeline().addLast(new SslHandler(engine), new Forward(channel));
    };
  }

  private static Consumer<Channel> readingFrom(BlockFile file) {
    Executor pool = Executors.newFixedThreadPool(FILE_THREADS);
    return channel -> {
      ByteBuffer block = BlockFile.newBuffer();
      onEachRequest(
          channel,
          request ->
              pool.execute(
                  () -> {
                    try {
                      file.readAnyBlock(block);
                      channel.writeAndFlush(request, channel.voidPromise());
                    } catch (IOException e) {
                      channel.close();
                    }
                  }));
    };
  }

  private static Consumer<Channel> computing(long steps) {
    return channel ->
        onEachRequest(
            channel,
            request -> {
              Work.perform(steps);
              channel.writeAndFlush(request, channel.voidPromise());
            });
  }

  private static void onEachRequest(Channel channel, Consumer<Object> action) {
    var handler =
        new CloseOnError() {
          @Override
          public void channelRead(ChannelHandlerContext context, Object request) {
            action.accept(request);
          }
        };
    channel.pipeline().addLast(new FixedLengthFrameDecoder(BlockingServer.REQUEST_BYTES), handler);
  }

  private static class CloseOnError extends ChannelInboundHandlerAdapter {
    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable clientLeft) {
      context.close();
    }
  }

  /** Writes what it reads to a channel, which for an echo is its own. */
  private static final class Forward extends CloseOnError {
    private final Channel target;

    Forward(Channel target) {
      this.target = target;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
      target.write(bytes, target.voidPromise());
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
      target.flush();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      target.close();
    }
  }
}
