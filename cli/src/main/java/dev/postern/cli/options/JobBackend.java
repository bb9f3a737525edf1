package dev.postern.cli.options;

import dev.postern.cli.context.Interruption;
import dev.postern.cli.local.LocalGateway;
import dev.postern.cli.source.PendingUploads;
import dev.postern.cli.source.SourceArgument;
import dev.postern.client.GatewayClient;
import dev.postern.proto.JobSpec;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.SubmitJobRequest;
import dev.postern.support.Ids;
import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;

/** Where jobs run. */
public interface JobBackend extends Closeable {
  boolean isThisMachine();

  String pool();

  GatewayClient client() throws IOException, InterruptedException;

  /** Builds a request without checking it. Its snapshots go in {@code uploads}. */
  default SubmitJobRequest request(
      JobSpec.Builder spec,
      SourceArgument argument,
      SourceArgument.Revision revision,
      PendingUploads uploads)
      throws IOException, InterruptedException {
    return SubmitJobRequest.newBuilder()
        .setSpec(spec.setSource(argument.source(spec, revision, isThisMachine(), uploads)))
        .setPool(pool())
        .setTitle(argument.title())
        .setIdempotencyKey(Ids.secret())
        .build();
  }

  default Job submit(SubmitJobRequest request, PendingUploads uploads)
      throws IOException, InterruptedException {
    uploads.send(client(), PendingUploads.FOR_ONE_JOB);
    return client().submit(request);
  }

  /** Sends the job with its snapshots, and cancels it if the command is interrupted. */
  default Job submit(SubmitJobRequest request, PendingUploads uploads, Interruption interruption)
      throws IOException, InterruptedException {
    GatewayClient client = client();
    Job job = submit(request, uploads);
    interruption.then(() -> {
      try {
        client.cancel(job.getId());
      } catch (IOException e) {
        System.err.println(
            "postern: job " + job.getId() + " could not be cancelled: " + e.getMessage());
      }
    });
    return job;
  }

  /** Open this before any backend, so that Ctrl-C waits for the backends to close. */
  static Interruption interruption() {
    Interruption interruption = new Interruption();
    interruption.then(() -> System.err.println("Cancelling the job and cleaning up."));
    return interruption;
  }

  /** A pool whose runners this command did not start: a gateway's, or another local command's. */
  record Existing(GatewayClient client, String pool, Optional<LocalGateway> local)
      implements JobBackend {
    @Override
    public boolean isThisMachine() {
      return local.isPresent();
    }

    @Override
    public void close() throws IOException {
      if (local.isPresent()) {
        local.get().close();
      }
    }
  }
}
