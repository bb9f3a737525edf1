package dev.postern.client;

import dev.postern.proto.Action;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Signature;

/** Signs jobs and steps, for runners that take only signed ones. */
public interface RequestSigner {
  Signature job(JobSpec spec, String pool);

  Signature step(String session, String id, Action action);
}
