package dev.postern.gateway.access;

import dev.postern.support.Statuses;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;

/** Refuses a gRPC call that cannot say who it is from, and otherwise puts that in its context. */
abstract class Authentication<T> implements ServerInterceptor {
  private final Context.Key<T> key;

  Authentication(Context.Key<T> key) {
    this.key = key;
  }

  abstract T identify(ServerCall<?, ?> call, Metadata headers);

  @Override
  public <Q, A> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
    try {
      return Contexts.interceptCall(
          Context.current().withValue(key, identify(call, headers)), call, headers, next);
    } catch (RuntimeException e) {
      call.close(Statuses.of(e), new Metadata());
      return new ServerCall.Listener<>() {};
    }
  }
}
