package dev.postern.cli.review;

import dev.postern.cli.Interruption;
import dev.postern.cli.client.GatewayClient;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.SubmitJobRequest;
import java.io.Closeable;
import java.io.IOException;

/** Where jobs run. */
interface Venue extends Closeable {
  boolean isThisMachine();

  String pool();

  GatewayClient client() throws IOException, InterruptedException;

  /** Sends the job with its snapshots, and cancels it if the command is interrupted. */
  default Job submit(SubmitJobRequest request, Parcels parcels, Interruption interruption)
      throws IOException, InterruptedException {
    GatewayClient client = client();
    parcels.send(client, Parcels.FOR_ONE_JOB);
    Job job = client.submit(request);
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

  /** To be opened before any venue, so that each is closed in order. */
  static Interruption interruption() {
    Interruption interruption = new Interruption();
    interruption.then(() -> System.err.println("Cancelling the job and cleaning up."));
    return interruption;
  }

  /** A pool of a gateway's runners. */
  record Remote(GatewayClient client, String pool) implements Venue {
    @Override
    public boolean isThisMachine() {
      return false;
    }

    @Override
    public void close() {}
  }
}
