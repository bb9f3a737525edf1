package dev.postern.gateway.access;

import static java.util.Objects.requireNonNull;

import dev.postern.proto.admin.Scope;
import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import java.util.Map;

/** Identifies a caller by its bearer token. */
public final class CallerAuthentication extends Authentication<Caller> {
  private static final Context.Key<Caller> CALLER = Context.key("caller");
  private static final Metadata.Key<String> HEADER =
      Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

  private static final Map<String, Scope> SCOPES =
      Map.ofEntries(
          Map.entry("SubmitJob", Scope.SCOPE_SUBMIT),
          Map.entry("UploadSnapshot", Scope.SCOPE_SUBMIT),
          Map.entry("GetJob", Scope.SCOPE_READ),
          Map.entry("ListJobs", Scope.SCOPE_READ),
          Map.entry("WatchJob", Scope.SCOPE_READ),
          Map.entry("ListSteps", Scope.SCOPE_READ),
          Map.entry("GetAttestation", Scope.SCOPE_READ),
          Map.entry("CancelJob", Scope.SCOPE_CANCEL),
          Map.entry("ReadLiveLog", Scope.SCOPE_ARTIFACTS),
          Map.entry("ReadArtifact", Scope.SCOPE_ARTIFACTS),
          Map.entry("SignArtifact", Scope.SCOPE_ARTIFACTS),
          Map.entry("RequestArtifacts", Scope.SCOPE_ARTIFACTS));

  private final Callers callers;

  public CallerAuthentication(Callers callers) {
    super(CALLER);
    this.callers = callers;
  }

  /** Only on the handler's own thread. */
  public static Caller current() {
    return requireNonNull(CALLER.get());
  }

  @Override
  Caller identify(ServerCall<?, ?> call, Metadata headers) {
    String method = call.getMethodDescriptor().getBareMethodName();
    return "TakeStep".equals(method)
        ? callers.requireForSteps(headers.get(HEADER))
        : callers.require(
            headers.get(HEADER), SCOPES.getOrDefault(method, Scope.SCOPE_UNSPECIFIED));
  }
}
