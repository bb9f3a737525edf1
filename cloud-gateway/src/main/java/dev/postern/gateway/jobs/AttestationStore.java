package dev.postern.gateway.jobs;

import dev.postern.proto.Attestation;
import dev.postern.support.database.Database;
import java.util.Optional;

/**
 * What runners have signed about their reviews. It is apart from the job, which every watcher is
 * sent.
 */
record AttestationStore(Database database) {
  void put(String job, Attestation attestation) {
    database.update(
        "INSERT INTO attestations (job_id, attestation) VALUES (?, ?) ON CONFLICT DO NOTHING",
        job,
        attestation.toByteArray());
  }

  Optional<Attestation> find(String job) {
    return database
        .select("SELECT attestation FROM attestations WHERE job_id = ?", job)
        .find(byte[].class)
        .map(stored -> Database.decode(Attestation.parser(), stored));
  }
}
