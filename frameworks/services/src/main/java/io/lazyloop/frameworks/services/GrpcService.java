package io.lazyloop.frameworks.services;

import com.google.protobuf.ByteString;
import com.google.protobuf.BytesValue;
import com.google.protobuf.StringValue;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.ServerCalls.UnaryMethod;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.function.UnaryOperator;

/** The routes on grpc-java, as unary methods of the service {@code Routes} that take the id. */
public final class GrpcService {
  private static final byte[] NO_BODY = {};

  private GrpcService() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    var service = ServerServiceDefinition.builder("Routes");
    UnaryOperator<UnaryMethod<StringValue, BytesValue>> guard =
        Shedding.ON ? new Shedding()::forGrpc : handler -> handler;
    Routes.configured()
        .forEach(
            (name, route) ->
                service.addMethod(
                    method(name),
                    ServerCalls.asyncUnaryCall(
                        guard.apply((id, client) -> serve(route, id, client)))));
    Server server =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .executor(Workers.configured().newExecutor())
            .addService(service.build())
            .build()
            .start();
    Routes.announce(server.getPort());
    server.awaitTermination();
  }

  private static MethodDescriptor<StringValue, BytesValue> method(String name) {
    return MethodDescriptor.newBuilder(
            ProtoUtils.marshaller(StringValue.getDefaultInstance()),
            ProtoUtils.marshaller(BytesValue.getDefaultInstance()))
        .setFullMethodName("Routes/" + name)
        .setType(MethodDescriptor.MethodType.UNARY)
        .build();
  }

  private static void serve(Routes.Route route, StringValue id, StreamObserver<BytesValue> client) {
    try {
      client.onNext(BytesValue.of(ByteString.copyFrom(route.answer(id.getValue(), NO_BODY))));
      client.onCompleted();
    } catch (Exception failure) {
      client.onError(failure);
    }
  }
}
