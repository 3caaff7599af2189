package io.lazyloop.frameworks.programs;

import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Iterator;
import java.util.concurrent.TimeUnit;

/**
 * A server and its clients on gRPC's default transport, which on Linux is Netty's native epoll.
 * Each client has its messages echoed in unary calls, and some of them as a stream of copies.
 */
public final class GrpcProgram {
  private static final int COPIES = 5;
  private static final MethodDescriptor<byte[], byte[]> ECHO = method("Echo", MethodType.UNARY);
  private static final MethodDescriptor<byte[], byte[]> REPEAT =
      method("Repeat", MethodType.SERVER_STREAMING);

  private GrpcProgram() {}

  public static void main(String[] args) throws Exception {
    int messages = Integer.parseInt(args[0]);
    var service =
        ServerServiceDefinition.builder("Mirror")
            .addMethod(ECHO, ServerCalls.asyncUnaryCall((in, out) -> answer(in, 1, out)))
            .addMethod(
                REPEAT, ServerCalls.asyncServerStreamingCall((in, out) -> answer(in, COPIES, out)));
    Server server =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .addService(service.build())
            .build()
            .start();
    try {
      Work.report(Work.onEachClient(client -> call(server, client, messages)) + " bytes");
    } finally {
      server.shutdown().awaitTermination();
    }
  }

  private static void answer(byte[] message, int copies, StreamObserver<byte[]> client) {
    for (int copy = 0; copy < copies; copy++) {
      client.onNext(message);
    }
    client.onCompleted();
  }

  private static long call(Server server, int client, int messages) throws InterruptedException {
    ManagedChannel channel =
        NettyChannelBuilder.forAddress(server.getListenSockets().getFirst()).usePlaintext().build();
    try {
      long checked = 0;
      for (int index = 0; index < messages; index++) {
        byte[] message = Work.message(client, index);
        byte[] echo = ClientCalls.blockingUnaryCall(channel, ECHO, CallOptions.DEFAULT, message);
        checked += Work.check(client, index, echo);
        if (index % 10 == 1) {
          Iterator<byte[]> copies =
              ClientCalls.blockingServerStreamingCall(
                  channel, REPEAT, CallOptions.DEFAULT, message);
          while (copies.hasNext()) {
            checked += Work.check(client, index, copies.next());
          }
        }
      }
      return checked;
    } finally {
      channel.shutdown().awaitTermination(1, TimeUnit.DAYS);
    }
  }

  private static MethodDescriptor<byte[], byte[]> method(String name, MethodType type) {
    return MethodDescriptor.newBuilder(new Bytes(), new Bytes())
        .setFullMethodName("Mirror/" + name)
        .setType(type)
        .build();
  }

  private static final class Bytes implements MethodDescriptor.Marshaller<byte[]> {
    @Override
    public InputStream stream(byte[] message) {
      return new ByteArrayInputStream(message);
    }

    @Override
    public byte[] parse(InputStream message) {
      try {
        return message.readAllBytes();
      } catch (IOException failure) {
        throw new UncheckedIOException(failure);
      }
    }
  }
}
